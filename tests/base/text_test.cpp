#include "base/text.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/hash.hpp"
#include "base/json.hpp"

namespace evenhand {
namespace {

TEST(Text, WordsIgnoreCaseWidthQuotesAndInvisibleCharacters) {
  EXPECT_EQ(words_of("  {The} CAFÉ’s Ｂ-un\u200Bsafe. "), "the cafés b unsafe");
}

TEST(Text, PrintableTextCannotSteerATerminal) { EXPECT_EQ(printable("a\033[2J\nb\xC2\x9B"), "a\uFFFD[2J b\uFFFD"); }

RC_GTEST_PROP(Text, AnyBytesBecomeValidUtf8, (const std::string& bytes)) {
  RC_ASSERT(is_utf8(valid_utf8(bytes)));
  RC_ASSERT(is_utf8(words_of(bytes)));
  RC_ASSERT(is_utf8(shorten(valid_utf8(bytes), bytes.size() / 2)));
}

TEST(Hash, MatchesSha256sumAndGit) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(git_blob_id("hello\n"), "ce013625030ba8dba906f756967f9e9ca394464a");
  EXPECT_NE(fingerprint({"ab", "c"}), fingerprint({"a", "bc"}));
}

TEST(Json, KeepsAReplyThatHoldsHalfAnEmojiOrANaN) {
  const Json json =
      parse_json(R"({"a": "x\ud83d", "b": "\ud83d\ude00 NaN \\ud83d", "c": [NaN, -Infinity, -1]})", "here");
  EXPECT_EQ(dump(json), R"({"a":"x�","b":"😀 NaN \\ud83d","c":[null,null,-1]})");
}

TEST(Json, RefusesDeepNesting) {
  EXPECT_FALSE(try_parse_json(std::string(5000, '[') + std::string(5000, ']')).has_value());
}

RC_GTEST_PROP(Json, RoundTripsAnyText, (const std::string& bytes)) {
  const std::string text = valid_utf8(bytes);
  RC_ASSERT(parse_json(dump(Json(text)), "here").get<std::string>() == text);
}

TEST(Json, KeepsTheOrderOfALargeObjectAndTheLastOfTwoEqualKeys) {
  std::string text = "{";
  for (int i = 200; i > 0; --i) text += "\"k" + std::to_string(i) + "\":0,";
  const Json json = parse_json(text + "\"k200\":1}", "f");
  EXPECT_EQ(json.size(), 200);
  EXPECT_EQ(json.begin().key(), "k200");
  EXPECT_EQ(json.front(), 1);
}

TEST(Json, DoesNotEndAtAZeroByte) { EXPECT_FALSE(try_parse_json(std::string_view("{}\0{}", 5))); }

}  // namespace
}  // namespace evenhand
