#include "base/json_text.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "base/json.hpp"
#include "base/strict_json.hpp"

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

}  // namespace

void append_json(std::string& text, std::string_view value) {
  const std::size_t begin = text.size();
  text += '"';
  std::size_t copied = 0;
  bool is_checked = false;
  for (std::size_t at = plain_until(value, 0); at < value.size(); at = plain_until(value, at + 1)) {
    const auto byte = static_cast<unsigned char>(value[at]);
    if (byte >= 0x80 && (is_checked || is_strict_utf8(value))) {
      is_checked = true;
      continue;
    }
    if (byte != '"' && byte != '\\' && byte != '\n') {
      text.resize(begin);
      text += Json(value).dump(-1, ' ', false, Json::error_handler_t::replace);
      return;
    }
    text.append(value.substr(copied, at - copied)).append(1, '\\').append(1, byte == '\n' ? 'n' : value[at]);
    copied = at + 1;
  }
  text.append(value.substr(copied)) += '"';
}

void append_json(std::string& text, double value) {
  if (!std::isfinite(value)) {
    text += "null";
    return;
  }
  // Other routines sometimes choose other digits for the same number.
  std::array<char, 64> digits{};
  text.append(digits.data(), nlohmann::detail::to_chars(digits.data(), digits.data() + digits.size(), value));
}

}  // namespace evenhand
