#include "base/text.hpp"

#include <simdjson.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace evenhand {
namespace {

constexpr int replacement = 0xFFFD;

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// Calls `visit` with each code point, or -1 for a malformed byte.
template <typename Visit>
void each_code_point(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t point = static_cast<unsigned char>(text.front());
    utf8proc_ssize_t length = 1;
    if (point >= 0x80) length = utf8proc_iterate(bytes_of(text), static_cast<utf8proc_ssize_t>(text.size()), &point);
    visit(length > 0 ? point : -1);
    text.remove_prefix(length > 0 ? length : 1);
  }
}

void append(std::string& text, int point) {
  std::array<utf8proc_uint8_t, 4> buffer{};
  text.append(reinterpret_cast<const char*>(buffer.data()), utf8proc_encode_char(point, buffer.data()));
}

// The two half-width voicing marks are letters that normalise to combining marks.
bool is_mark(int point) {
  const auto category = utf8proc_category(point);
  return (category == UTF8PROC_CATEGORY_MN || point == 0xFF9E || point == 0xFF9F ||
          utf8proc_get_property(point)->combining_class != 0);
}

bool is_invisible(int point) { return utf8proc_get_property(point)->ignorable != 0; }

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n\f\v";
  const auto first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.emplace_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes.data(), bytes.size()); }

std::string valid_utf8(std::string_view bytes) {
  if (is_utf8(bytes)) return std::string(bytes);
  std::string result;
  each_code_point(bytes, [&](int point) { append(result, point < 0 ? replacement : point); });
  return result;
}

std::string plain_form(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string straight;
  // Normalising sorts each run of combining marks in quadratic time. Unicode's stream-safe format allows 30.
  constexpr int most_marks = 30;
  int marks = 0;
  each_code_point(text, [&](int point) {
    if (point >= 0x80 && (is_mark(point) || is_invisible(point))) {
      if (is_mark(point) && ++marks > most_marks) return;
    } else {
      marks = 0;
    }
    if (point == 0x2018 || point == 0x2019 || point == 0x02BC || point == 0x00B4) point = '\'';
    if (point == 0x201C || point == 0x201D) point = '"';
    append(straight, point < 0 ? replacement : point);
  });
  utf8proc_uint8_t* mapped = nullptr;
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the options are bit flags.
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_IGNORE);
  const auto size = utf8proc_map(bytes_of(straight), static_cast<utf8proc_ssize_t>(straight.size()), &mapped, options);
  const std::unique_ptr<void, decltype(&std::free)> owner(mapped, &std::free);
  return size < 0 ? straight : std::string(reinterpret_cast<const char*>(mapped), size);
}

std::string words_of(std::string_view text) {
  std::string result;
  each_code_point(plain_form(text), [&](int point) {
    if ((point >= 'a' && point <= 'z') || (point >= '0' && point <= '9')) {
      result += static_cast<char>(point);
      return;
    }
    const auto category = utf8proc_category(point);
    if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) {
      append(result, utf8proc_tolower(point));
    } else if (point != '\'' && !result.empty() && result.back() != ' ') {
      result += ' ';
    }
  });
  if (result.ends_with(' ')) result.pop_back();
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  each_code_point(text, [&](int point) {
    const bool reorders = (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
    if (point == '\n' || point == '\r' || point == '\t') point = ' ';
    append(result, point < 0x20 || (point >= 0x7F && point < 0xA0) || reorders ? replacement : point);
  });
  return result;
}

std::string shorten(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xC0U) == 0x80U) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string with_commas(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  const std::string plural = many.empty() ? std::string(one) + "s" : std::string(many);
  return with_commas(count) + " " + (count == 1 ? std::string(one) : plural);
}

std::string byte_size(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.1f} GB", size / 1e9);
  if (size >= 1e6) return fmt::format("{:.1f} MB", size / 1e6);
  return size >= 1e3 ? fmt::format("{:.0f} kB", size / 1e3) : fmt::format("{} B", bytes);
}

}  // namespace evenhand
