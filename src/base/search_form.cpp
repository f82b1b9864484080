#include "base/search_form.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace evenhand {
namespace {

utf8proc_int32_t searched_character(utf8proc_int32_t point) {
  if (point == U'‘' || point == U'’') return '\'';
  if (point == U'“' || point == U'”') return '"';
  // By way of the capital, so that both forms of sigma meet.
  return utf8proc_tolower(utf8proc_toupper(point));
}

}  // namespace

std::string search_form(std::string_view text) {
  std::string ascii_lowered(text);
  unsigned char all_bits = 0;
  // With no branch and no call, so that it is vectorised.
  for (char& c : ascii_lowered) {
    all_bits |= static_cast<unsigned char>(c);
    c = static_cast<char>(c + (static_cast<unsigned char>(c - 'A') < 26 ? 'a' - 'A' : 0));
  }
  if (all_bits < 0x80) return ascii_lowered;

  std::string result;
  result.reserve(text.size());
  for (std::string_view rest = ascii_lowered; !rest.empty();) {
    const auto plain = static_cast<std::size_t>(
        std::ranges::find_if(rest, [](char c) { return static_cast<unsigned char>(c) >= 0x80; }) - rest.begin());
    result += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (rest.empty()) break;
    utf8proc_int32_t point = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()), std::ssize(rest), &point);
    if (size < 1) {
      result += rest.front();
    } else {
      std::array<utf8proc_uint8_t, 4> bytes{};
      result.append(reinterpret_cast<const char*>(bytes.data()),
                    utf8proc_encode_char(searched_character(point), bytes.data()));
    }
    rest.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  }
  return result;
}

}  // namespace evenhand
