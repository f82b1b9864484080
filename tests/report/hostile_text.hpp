#pragma once

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <string_view>

#include "base/random.hpp"
#include "base/text.hpp"

// Text that tries to become markup or to steer a terminal, and checks that it did not.
namespace evenhand {

// Never empty.
inline std::string hostile_text(std::uint64_t seed) {
  constexpr std::array<std::string_view, 26> pieces = {
      "<script>", "</title>",   "<!--",   "]]>", "'",    "\"",           "<",    ">",       "&",
      "&lt;",     " onload=x ", "{body}", "{}",  "\n",   "\r",           "\x07", "\x1b[2J", "\xC2\x9B",
      "|",        "`",          "*",      "\\",  "\xFF", "\xEF\xBF\xBF", "é",    {"\0", 1}};
  Random random(seed, "hostile");
  std::string text;
  for (std::size_t count = 1 + random.below(6); count > 0; --count) text += pieces.at(random.below(pieces.size()));
  return text;
}

// The tags and the names of their attributes, as a parser would find them, without text or quoted values.
inline std::string structure_of(std::string_view markup) {
  std::string structure;
  bool is_in_tag = false;
  char quote = 0;
  for (const char c : markup) {
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (is_in_tag && (c == '\'' || c == '"')) {
      quote = c;
    } else if (is_in_tag || c == '<') {
      structure += c;
      is_in_tag = c != '>';
    }
  }
  return structure;
}

// Whether it is UTF-8 with no control character but those in `allowed`.
inline testing::AssertionResult has_only_controls(std::string_view text, std::string_view allowed) {
  if (!is_utf8(text)) return testing::AssertionFailure() << "it is not UTF-8";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20 && allowed.find(c) == std::string_view::npos)
      return testing::AssertionFailure() << "it holds the character " << static_cast<int>(c);
  }
  return testing::AssertionSuccess();
}

// `markup` was made from hostile text, and `plain` in the same way from a harmless word.
inline void expect_same_markup(const std::string& markup, const std::string& plain) {
  EXPECT_EQ(structure_of(markup), structure_of(plain));
  EXPECT_TRUE(has_only_controls(markup, "\t\n\r"));
  EXPECT_FALSE(contains(markup, "\xEF\xBF\xBF"));
  for (auto at = markup.find('&'); at != std::string::npos; at = markup.find('&', at + 1))
    ASSERT_EQ(markup.at(at + 1), '#') << markup.substr(at, 20);
}

inline void expect_safe_in_a_terminal(const std::string& text) {
  EXPECT_TRUE(has_only_controls(text, "\n"));
  EXPECT_FALSE(contains(text, "\xC2\x9B"));
}

}  // namespace evenhand
