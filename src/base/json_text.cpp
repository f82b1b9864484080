#include "base/json_text.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "base/decimal_digits.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

// The first byte from `at` on that is not printable ASCII, or is a quote or a backslash.
std::size_t plain_until(std::string_view text, std::size_t at) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  // Eight at a time: subtraction sets the top bit of a byte that is below a space, or that the xor made zero.
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    const std::uint64_t marks =
        word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
    if ((marks & ones * 0x80) != 0) break;
  }
  const auto is_plain = [](unsigned char byte) { return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\'; };
  while (at < text.size() && is_plain(text[at])) ++at;
  return at;
}

void append_escape(std::string& text, char c) {
  constexpr std::string_view named = "\"\\\b\f\n\r\t";
  constexpr std::string_view names = "\"\\bfnrt";
  if (const std::size_t place = named.find(c); place != std::string_view::npos) {
    text.append(1, '\\').append(1, names[place]);
  } else {
    text += fmt::format("\\u{:04x}", static_cast<int>(c));
  }
}

// Appends the character that `bytes` begins with, which is not ASCII, or U+FFFD for as much of one as is there. Returns
// how many bytes that took. The ranges are those of table 3-7 in the Unicode Standard.
std::size_t append_character(std::string& text, std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  const std::size_t whole = lead < 0xC2 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  int most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  std::size_t length = 1;
  for (; length < whole && length < bytes.size(); ++length, least = 0x80, most = 0xBF) {
    const int byte = static_cast<unsigned char>(bytes[length]);
    if (byte < least || byte > most) break;
  }
  text += length == whole ? bytes.substr(0, length) : "\xEF\xBF\xBD";
  return length;
}

}  // namespace

void append_json(std::string& text, std::string_view value) {
  text += '"';
  std::size_t copied = 0;
  std::optional<bool> is_valid;
  for (std::size_t at = plain_until(value, 0); at < value.size(); at = plain_until(value, at)) {
    const bool is_wide = static_cast<unsigned char>(value[at]) >= 0x80;
    if (is_wide && !is_valid) is_valid = is_utf8(value);
    if (is_wide && *is_valid) {
      ++at;
      continue;
    }
    text.append(value.substr(copied, at - copied));
    if (is_wide) {
      at += append_character(text, value.substr(at));
    } else {
      append_escape(text, value[at++]);
    }
    copied = at;
  }
  text.append(value.substr(copied)) += '"';
}

void append_json(std::string& text, double value) {
  if (!std::isfinite(value)) {
    text += "null";
    return;
  }
  if (std::signbit(value)) text += '-';
  const auto [digits, exponent] = value == 0 ? DecimalDigits{"0"} : decimal_digits(std::abs(value));
  // How many digits stand before the decimal point.
  const int point = static_cast<int>(digits.size()) + exponent;
  if (point <= -4 || point > 15) {
    text += fmt::format("{}{}{}e{:+03}", digits[0], digits.size() > 1 ? "." : "", digits.substr(1), point - 1);
  } else if (point <= 0) {
    text.append("0.").append(-point, '0').append(digits);
  } else if (exponent >= 0) {
    text.append(digits).append(exponent, '0').append(".0");
  } else {
    text.append(digits, 0, point).append(".").append(digits, point);
  }
}

}  // namespace evenhand
