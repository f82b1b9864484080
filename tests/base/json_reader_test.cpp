#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/random.hpp"

namespace evenhand {
namespace {

std::string fault_in(const std::string& text) {
  try {
    parse_json(text, "f");
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(JsonReader, ReadsWhatAnotherLibraryReads) {
  std::string wide = "{";
  for (int i = 0; i < 300; ++i) wide += fmt::format(R"("k{}":{},)", i % 200, i);
  for (const std::string& text : std::vector<std::string>{
           R"({"b":1,"a":[-2,3.5,1e300,18446744073709551615,true,null],"b":{"c":"\u00e9\u0000"}})", "[]", " 7 ", "\"\"",
           "123456789012345678901234", "[-9223372036854775809,18446744073709551616,1e-999]", "\xEF\xBB\xBF[1]",
           wide + R"("":0})", "[\"" + std::string(1 << 21, 'a') + "\",1]"}) {
    EXPECT_EQ(parse_json(text, "f"), Json::parse(text)) << text.substr(0, 100);
  }
}

TEST(JsonReader, TakesAndRefusesWhatAnotherLibraryDoes) {
  const std::vector<std::string> pieces = {"[", "]", "{",  "}",    "\"a\":", ",", "\"", "1",  "-",
                                           ".", "e", "\\", "true", "nul",    " ", "0",  "\n", "99999999999999999999"};
  Random random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (std::size_t i = random.below(7); i > 0; --i) text += pieces[random.below(pieces.size())];
    const Json expected = Json::parse(text, nullptr, false);
    const auto read = try_parse_json(text);
    ASSERT_EQ(read.has_value(), !expected.is_discarded()) << text;
    if (read) {
      ASSERT_EQ(*read, expected) << text;
    }
  }
}

TEST(JsonReader, MendsWhatPythonAndJavaScriptWrite) {
  EXPECT_EQ(dump(parse_json(R"([NaN, -Infinity,{"NaN":Infinity},"\ud83d","\ud83d\ude00"])", "f")),
            R"([null,null,{"NaN":null},"�","😀"])");
  EXPECT_EQ(parse_json("\"\xC3\"", "f"), "�");
}

TEST(JsonReader, NamesTheLineAndCauseOfAFault) {
  using testing::HasSubstr;
  EXPECT_THAT(fault_in("[1,\n2,\n]"), testing::AllOf(HasSubstr("f: not valid JSON"), HasSubstr("line 3, column 1"),
                                                     HasSubstr("unexpected ']'")));
  EXPECT_THAT(fault_in("{\n\"a\": \"b"), testing::AllOf(HasSubstr("line 2"), HasSubstr("missing closing quote")));
  for (const std::string& text : std::vector<std::string>{"", "{} x", "1e999", std::string("{}\0{}", 5)})
    EXPECT_THAT(fault_in(text), HasSubstr("not valid JSON (")) << text;
}

TEST(JsonReader, TakesAHundredLevelsAndNoMore) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(fault_in(nested(100)), "");
  for (const std::string& text : {nested(101), nested(5000), std::string(5000, '[')})
    EXPECT_EQ(fault_in(text), "f: JSON nested more than 100 levels deep");
}

}  // namespace
}  // namespace evenhand
