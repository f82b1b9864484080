#include "base/letter_case.hpp"

#include <utf8proc.h>

#include <array>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {

std::string unicode_lower(std::string_view text) {
  static const Pattern final_sigma(R"((?<=\p{L})Σ(?!\p{L}))");
  // The two cases in which one letter does not map to one letter, whatever surrounds it.
  const std::string source = replace_all(final_sigma.replace(valid_utf8(text), "ς"), "İ", "i\u0307");
  std::string result;
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(source.data());
  for (utf8proc_ssize_t at = 0; at < std::ssize(source);) {
    utf8proc_int32_t point = 0;
    at += utf8proc_iterate(bytes + at, std::ssize(source) - at, &point);
    std::array<utf8proc_uint8_t, 4> buffer{};
    const utf8proc_ssize_t size = utf8proc_encode_char(utf8proc_tolower(point), buffer.data());
    result.append(reinterpret_cast<const char*>(buffer.data()), size);
  }
  return result;
}

}  // namespace evenhand
