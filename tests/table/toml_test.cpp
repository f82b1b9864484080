#include "table/toml.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace evenhand {
namespace {

TEST(Toml, TakesAnyLetterWhereWhiteSpaceCouldStand) {
  EXPECT_EQ(Toml::parse("a = \"\"\"\\\n  école \\\n  Да\"\"\"", "f").text("a"), "école Да");
  for (const char* text : {"\uFED1 = 1", "[groups.müller]", "a = é", "[."}) {
    EXPECT_THROW(Toml::parse(text, "f"), InputError) << text;
  }
}

TEST(Toml, CountsNoDepthInsideText) {
  const std::string dots(100, '.');
  const std::string brackets(100, '[');
  EXPECT_EQ(Toml::parse("# " + dots + "\na = '''" + dots + "\n\"'''\nb = \"\\\"" + brackets + "\"", "f").keys().size(),
            2);
}

}  // namespace
}  // namespace evenhand
