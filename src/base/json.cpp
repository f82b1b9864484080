#include "base/json.hpp"

#include "base/json_text.hpp"

namespace evenhand {
namespace {

// Cache keys hold this text, so it is not left to the library's writer, which is also slower.
void append_compact(std::string& text, const Json& json) {
  if (json.is_object()) {
    JsonList members(text, "{}");
    for (const auto& [name, value] : json.get_ref<const Json::object_t&>()) append_compact(members.next(name), value);
    members.close();
  } else if (json.is_array()) {
    JsonList elements(text, "[]");
    for (const Json& value : json) append_compact(elements.next(), value);
    elements.close();
  } else if (json.is_string()) {
    append_json(text, json.get_ref<const std::string&>());
  } else if (json.is_number_float()) {
    append_json(text, json.get<double>());
  } else if (json.is_number_unsigned()) {
    append_json(text, json.get<std::uint64_t>());
  } else if (json.is_number_integer()) {
    append_json(text, json.get<std::int64_t>());
  } else if (json.is_boolean()) {
    text += json.get<bool>() ? "true" : "false";
  } else if (json.is_null()) {
    text += "null";
  } else {
    text += json.dump();
  }
}

const Json& null_json() {
  static const Json null;
  return null;
}

}  // namespace

std::string dump(const Json& json, int indent) {
  if (indent >= 0) return json.dump(indent, ' ', false, Json::error_handler_t::replace);
  std::string text;
  append_compact(text, json);
  return text;
}

const Json& member(const Json& json, std::string_view key) {
  if (!json.is_object()) return null_json();
  const auto found = json.find(key);
  return found == json.end() ? null_json() : *found;
}

const Json& element(const Json& json, std::size_t index) {
  return json.is_array() && index < json.size() ? json[index] : null_json();
}

std::string string_at(const Json& json, std::string_view key) {
  const Json& value = member(json, key);
  return value.is_string() ? value.get<std::string>() : "";
}

double number_at(const Json& json, std::string_view key, double fallback) {
  const Json& value = member(json, key);
  return value.is_number() ? value.get<double>() : fallback;
}

}  // namespace evenhand
