#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "store/codec.hpp"

// Reads the JSON in a store's file, which `place` names. Throws InputError if it is damaged.
namespace evenhand {

auto decode_stored(std::string_view text, const std::string& place, const auto& read) {
  try {
    return read(parse_json(text, place));
  } catch (const Json::exception& error) {
    throw InputError("{}: the store is damaged ({})", place, error.what());
  }
}

template <typename T>
T decoded(std::string_view text, const std::string& place) {
  return decode_stored(text, place, [](const Json& json) { return json.get<T>(); });
}

}  // namespace evenhand
