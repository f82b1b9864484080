#include "base/json.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <vector>

#include "base/error.hpp"
#include "base/json_text.hpp"
#include "base/strict_json.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::size_t max_depth = 100;
constexpr std::size_t max_values = 100'000'000;

// The code unit of the \uXXXX escape that `text` begins with, or 0.
unsigned escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  return unit;
}

// Mends the escape at `at` if it is half a surrogate pair. Returns how many more bytes belong to it.
std::size_t mend_escape(std::string& text, std::size_t at) {
  const std::string_view rest = std::string_view(text).substr(at);
  const unsigned unit = escaped_unit(rest);
  if (unit < 0xD800 || unit > 0xDFFF) return 1;
  if (unit < 0xDC00 && (escaped_unit(rest.substr(6)) & 0xFC00U) == 0xDC00U) return 11;
  text.replace(at, 6, "\\ufffd");
  return 5;
}

std::string mended(std::string_view raw) {
  std::string text = valid_utf8(raw);
  // The parser takes a zero byte for the end, and would pass over whatever follows.
  std::ranges::replace(text, '\0', '\x01');
  std::string result;
  std::size_t copied = 0;

  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') at += mend_escape(text, at);
    } else if (c == 'N' || c == 'I' || c == '-') {
      for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (text.compare(at, word.size(), word) != 0) continue;
        result.append(text, copied, at - copied).append("null");
        copied = at + word.size();
        at = copied - 1;
        break;
      }
    }
  }
  if (copied == 0) return text;
  return result.append(text, copied);
}

// The library's own builder searches an ordered object for each key that it adds, and copies every member when the
// object grows. A file of 100,000 keys would take minutes.
class TreeBuilder {
 public:
  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(value); }
  bool binary(Json::binary_t& /*value*/) { return add(nullptr); }
  bool start_object(std::size_t /*size*/) { return open(); }
  bool start_array(std::size_t /*size*/) { return open(); }

  bool key(std::string& name) {
    open_.back().keys.push_back(name);
    return true;
  }

  bool end_array() {
    Json array(std::move(open_.back().values));
    open_.pop_back();
    return add(std::move(array));
  }

  bool end_object() {
    Json object = Json::object();
    auto& members = object.get_ref<Json::object_t&>();
    auto& [keys, values] = open_.back();
    members.reserve(keys.size());
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys.size() < 50) {
        members[keys[i]] = std::move(values[i]);
      } else if (const auto [place, is_new] = places.try_emplace(keys[i], members.size()); is_new) {
        members.emplace_back(keys[i], std::move(values[i]));
      } else {
        members.data()[place->second].second = std::move(values[i]);
      }
    }
    open_.pop_back();
    return add(std::move(object));
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) {
    const std::string_view what = error.what();
    fault_ = fmt::format("not valid JSON ({})", shorten(what.substr(what.find(']') + 2), 200));
    return false;
  }

  // Nothing if `fault` says why not.
  std::optional<Json> read(std::string_view text) {
    if (!Json::sax_parse(mended(text), this)) return std::nullopt;
    return std::optional<Json>(std::in_place, std::move(open_.front().values.front()));
  }
  const std::string& fault() const { return fault_; }

 private:
  struct Open {
    std::vector<std::string> keys;
    Json::array_t values;
  };

  bool open() {
    open_.emplace_back();
    if (open_.size() > max_depth + 1) fault_ = fmt::format("JSON nested more than {} levels deep", max_depth);
    return fault_.empty();
  }

  bool add(Json value) {
    open_.back().values.push_back(std::move(value));
    if (++count_ > max_values) fault_ = fmt::format("over the limit of {} values in JSON", with_commas(max_values));
    return fault_.empty();
  }

  // The first holds the result.
  std::vector<Open> open_ = std::vector<Open>(1);
  std::size_t count_ = 0;
  std::string fault_;
};

// The library's writer looks at each byte of a text twice, and is slow to set up.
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
  } else {
    text += json.dump();
  }
}

const Json& null_json() {
  static const Json null;
  return null;
}

}  // namespace

Json parse_json(std::string_view text, std::string_view place) {
  if (auto json = parse_strict_json(text, max_depth)) return std::move(*json);
  TreeBuilder builder;
  auto json = builder.read(text);
  if (!json) throw InputError("{}: {}", place, builder.fault());
  return std::move(*json);
}

std::optional<Json> try_parse_json(std::string_view text) {
  if (auto json = parse_strict_json(text, max_depth)) return json;
  return TreeBuilder().read(text);
}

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
