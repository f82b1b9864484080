#include "base/strict_json.hpp"

#include <simdjson.h>

#include <algorithm>

namespace evenhand {
namespace {

// A thread's parser keeps buffers of many times this size.
constexpr std::size_t longest_strict_text = std::size_t{1} << 20U;

// Each name is compared with all before it.
constexpr std::size_t most_strict_members = 64;

// Returns false if it is too deep or too wide.
bool copy_element(simdjson::dom::element from, Json& to, std::size_t room) {
  using Type = simdjson::dom::element_type;
  switch (from.type()) {
    case Type::OBJECT: {
      const simdjson::dom::object members = from.get_object().value_unsafe();
      if (room == 0 || members.size() > most_strict_members) return false;
      auto& object = (to = Json(Json::value_t::object)).get_ref<Json::object_t&>();
      object.reserve(members.size());
      for (const auto [name, value] : members) {
        auto place = std::ranges::find(object, name, [](const auto& each) { return std::string_view(each.first); });
        if (!copy_element(value, place != object.end() ? place->second : object.emplace_back(name, nullptr).second,
                          room - 1)) {
          return false;
        }
      }
      return true;
    }
    case Type::ARRAY: {
      const simdjson::dom::array elements = from.get_array().value_unsafe();
      if (room == 0) return false;
      auto& array = (to = Json(Json::value_t::array)).get_ref<Json::array_t&>();
      array.reserve(elements.size());
      for (const simdjson::dom::element value : elements) {
        if (!copy_element(value, array.emplace_back(), room - 1)) return false;
      }
      return true;
    }
    case Type::STRING:
      to = from.get_string().value_unsafe();
      return true;
    case Type::INT64:
    case Type::UINT64:
      to = from.is_uint64() ? Json(from.get_uint64().value_unsafe()) : Json(from.get_int64().value_unsafe());
      return true;
    case Type::DOUBLE:
      to = from.get_double().value_unsafe();
      return true;
    case Type::BOOL:
      to = from.get_bool().value_unsafe();
      return true;
    default:
      to = nullptr;
      return from.is_null();
  }
}

}  // namespace

std::optional<Json> parse_strict_json(std::string_view text, std::size_t max_depth) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::element root;
  std::optional<Json> json(std::in_place);
  if (text.empty() || text.size() > longest_strict_text ||
      parser.parse(text.data(), text.size()).get(root) != simdjson::SUCCESS || !copy_element(root, *json, max_depth)) {
    json.reset();
  }
  return json;
}

bool is_strict_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes.data(), bytes.size()); }

}  // namespace evenhand
