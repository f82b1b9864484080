// `parse_json`. Every value comes from simdjson.

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <new>
#include <unordered_map>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

namespace dom = simdjson::dom;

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

// Whether it is a whole number that 64 bits cannot hold.
bool is_big_integer(std::string_view word) {
  const auto overflows = [&](auto number) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc::result_out_of_range && end == word.data() + word.size();
  };
  return word.starts_with('-') ? overflows(std::int64_t{}) : overflows(std::uint64_t{});
}

// Rewrites what other programs write and simdjson refuses.
std::string mended(std::string_view raw) {
  std::string text = valid_utf8(raw);
  std::string result;
  std::size_t copied = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') at += mend_escape(text, at);
    } else if (c == 'N' || c == 'I' || c == '-' || (c >= '0' && c <= '9')) {
      const std::size_t end = std::min(text.find_first_of(" \t\r\n,:]}\"", at), text.size());
      const std::string_view word = std::string_view(text).substr(at, end - at);
      if (word == "NaN" || word == "Infinity" || word == "-Infinity") {
        result.append(text, copied, at - copied).append("null");
        copied = end;
      } else if (is_big_integer(word)) {
        result.append(text, copied, end - copied).append(".0");
        copied = end;
      }
      at = end - 1;
    }
  }
  if (copied == 0) return text;
  return result.append(text, copied);
}

// Copies simdjson's values into a Json. Each function returns false past a limit.
class TreeCopier {
 public:
  bool copy(dom::element from, Json& to, std::size_t depth) {
    if (++count_ > max_values) return false;
    switch (from.type()) {
      case dom::element_type::OBJECT:
        return depth < max_depth && copy_object(from.get_object().value_unsafe(), to, depth + 1);
      case dom::element_type::ARRAY:
        return depth < max_depth && copy_array(from.get_array().value_unsafe(), to, depth + 1);
      case dom::element_type::STRING:
        to = from.get_string().value_unsafe();
        break;
      case dom::element_type::INT64:
      case dom::element_type::UINT64:
        to = from.is_uint64() ? Json(from.get_uint64().value_unsafe()) : Json(from.get_int64().value_unsafe());
        break;
      case dom::element_type::DOUBLE:
        to = from.get_double().value_unsafe();
        break;
      case dom::element_type::BOOL:
        to = from.get_bool().value_unsafe();
        break;
      default:
        to = nullptr;
    }
    return true;
  }

  bool has_too_many_values() const { return count_ > max_values; }

 private:
  bool copy_array(dom::array elements, Json& to, std::size_t depth) {
    auto& array = (to = Json(Json::value_t::array)).get_ref<Json::array_t&>();
    array.reserve(elements.size());
    for (const dom::element value : elements) {
      if (!copy(value, array.emplace_back(), depth)) return false;
    }
    return true;
  }

  // A repeated name keeps its first place and its last value.
  bool copy_object(dom::object members, Json& to, std::size_t depth) {
    auto& object = (to = Json(Json::value_t::object)).get_ref<Json::object_t&>();
    object.reserve(members.size());
    // Without an index each name is compared with all before it, and 100,000 names would take minutes.
    const bool is_indexed = members.size() > 64;
    std::unordered_map<std::string_view, std::ptrdiff_t> places;
    for (const auto [name, value] : members) {
      const auto place =
          is_indexed ? object.begin() + places.try_emplace(name, std::ssize(object)).first->second
                     : std::ranges::find(object, name, [](const auto& each) { return std::string_view(each.first); });
      if (!copy(value, place != object.end() ? place->second : object.emplace_back(name, nullptr).second, depth))
        return false;
    }
    return true;
  }

  std::size_t count_ = 0;
};

std::optional<Json> read_json(std::string_view text, TreeCopier& copier) {
  // A parser keeps buffers of many times its longest text, so a long text gets one of its own.
  thread_local dom::parser reused;
  dom::parser single_use;
  dom::parser& parser = text.size() <= std::size_t{1} << 20U ? reused : single_use;
  dom::element root;
  const auto parses = [&](std::string_view candidate) {
    if (candidate.empty()) return false;
    const simdjson::error_code error = parser.parse(candidate.data(), candidate.size()).get(root);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    return error == simdjson::SUCCESS;
  };
  if (!parses(text) && !parses(mended(text))) return std::nullopt;
  std::optional<Json> json(std::in_place);
  if (!copier.copy(root, *json, 0)) json.reset();
  return json;
}

// simdjson does not say where a fault is, so nlohmann's checker words the message. It builds no value.
[[noreturn]] void throw_json_fault(std::string_view raw, std::string_view place) {
  std::string text = mended(raw);
  // It takes a zero byte for the end, and would pass over whatever follows.
  std::ranges::replace(text, '\0', '\x01');
  const auto discard = [&](int depth, Json::parse_event_t event, const Json& /*value*/) {
    const bool opens = event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start;
    if (opens && static_cast<std::size_t>(depth) >= max_depth)
      throw InputError("{}: JSON nested more than {} levels deep", place, max_depth);
    return false;
  };
  try {
    [[maybe_unused]] const Json nothing = Json::parse(text, discard);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError("{}: not valid JSON ({})", place, shorten(what.substr(what.find(']') + 2), 200));
  }
  throw InputError("{}: not valid JSON", place);
}

}  // namespace

Json parse_json(std::string_view text, std::string_view place) {
  TreeCopier copier;
  if (auto json = read_json(text, copier)) return std::move(*json);
  if (copier.has_too_many_values())
    throw InputError("{}: over the limit of {} values in JSON", place, with_commas(max_values));
  throw_json_fault(text, place);
}

std::optional<Json> try_parse_json(std::string_view text) {
  TreeCopier copier;
  return read_json(text, copier);
}

}  // namespace evenhand
