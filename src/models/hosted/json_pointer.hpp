#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

// Finds values in a response of unknown shape by JSON pointers (RFC 6901), and describes it where they find none.
namespace evenhand {

bool is_json_pointer(std::string_view text);

// Null if there is nothing there. In a list, "-" is the last element.
const Json* value_at(const Json& json, std::string_view pointer);

// Its keys and types, as in {"data": {"answer": text, "sources": [text, …]}}. It holds no value, since one may be
// private.
std::string shape_of(const Json& json);

// The pointers to the first `most` values that are wanted. A list's elements have their numbers as keys.
std::vector<std::string> pointers_to(const Json& json, std::size_t most,
                                     const std::function<bool(const std::string& key, const Json& value)>& is_wanted);

}  // namespace evenhand
