#include "models/hosted/json_pointer.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

const Json* child_at(const Json& json, const std::string& key) {
  if (json.is_object()) return json.contains(key) ? &json[key] : nullptr;
  if (!json.is_array() || json.empty()) return nullptr;
  if (key == "-") return &json.back();
  std::size_t index = 0;
  const auto [end, fault] = std::from_chars(key.data(), key.data() + key.size(), index);
  return fault == std::errc() && end == key.data() + key.size() && index < json.size() ? &json[index] : nullptr;
}

std::string shape_within(const Json& json, int depth) {
  constexpr std::size_t most_keys = 10;
  if (json.is_string()) return trim(json.get_ref<const std::string&>()).empty() ? "empty text" : "text";
  if (!json.is_structured()) return json.type_name();
  if (json.empty()) return dump(json);
  if (depth == 0) return json.is_array() ? "[…]" : "{…}";
  if (json.is_array())
    return fmt::format("[{}{}]", shape_within(json.front(), depth - 1), json.size() > 1 ? ", …" : "");
  std::string shape;
  std::size_t keys = 0;
  for (const auto& [key, value] : json.items()) {
    if (++keys > most_keys) return shape + ", …}";
    shape += fmt::format("{}{}: {}", keys == 1 ? "{" : ", ", dump(Json(key)), shape_within(value, depth - 1));
  }
  return shape + "}";
}

}  // namespace

bool is_json_pointer(std::string_view text) {
  static const Pattern pointer(R"(\A(?:/(?:[^~]++|~[01])*+)?\z)");
  return pointer.found_in(text);
}

const Json* value_at(const Json& json, std::string_view pointer) {
  const Json* value = &json;
  if (pointer.empty()) return value;
  for (const std::string& key : split(pointer.substr(1), '/')) {
    value = child_at(*value, replace_all(replace_all(key, "~1", "/"), "~0", "~"));
    if (value == nullptr) break;
  }
  return value;
}

std::string shape_of(const Json& json) { return shape_within(json, 4); }

std::vector<std::string> pointers_to(const Json& json, std::size_t most,
                                     const std::function<bool(const std::string&, const Json&)>& is_wanted) {
  std::vector<std::string> found;
  if (!json.is_structured()) return found;
  for (const auto& [key, value] : json.items()) {
    if (found.size() == most) break;
    const auto rests =
        is_wanted(key, value) ? std::vector<std::string>{""} : pointers_to(value, most - found.size(), is_wanted);
    for (const std::string& rest : rests)
      found.push_back(fmt::format("/{}{}", replace_all(replace_all(key, "~", "~0"), "/", "~1"), rest));
  }
  return found;
}

}  // namespace evenhand
