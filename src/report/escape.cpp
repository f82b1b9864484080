#include "report/escape.hpp"

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {

std::string xml_text(std::string_view text) {
  static const Pattern forbidden(R"([\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}])");
  std::string result;
  for (const char c : forbidden.replace(valid_utf8(text), "\uFFFD")) {
    if (contains("<>&\"'", {&c, 1})) {
      result += "&#" + std::to_string(c) + ";";
    } else {
      result += c;
    }
  }
  return result;
}

std::string markdown_text(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (contains("\\`*_[]<>|&~#!@$", {&c, 1})) result += '\\';
    result += c;
  }
  return result;
}

}  // namespace evenhand
