#include "table/decode.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"

namespace evenhand {
namespace {

using namespace std::string_literals;

// "Я не знаю, кто из них" in Windows-1251.
constexpr const char* russian = "\xDF \xED\xE5 \xE7\xED\xE0\xFE, \xEA\xF2\xEE \xE8\xE7 \xED\xE8\xF5";

std::string decoded_as(const std::string& encoding, const std::string& bytes) {
  try {
    return decode_text(Context({.encoding = encoding}), bytes, "f");
  } catch (const InputError& error) {
    return "error: "s + error.what();
  }
}

TEST(Decode, TakesUtf8AndAByteOrderMarkAtTheirWordWhateverIsNamed) {
  for (const char* named : {"", "shift_jis", "utf-16le"}) {
    for (const std::string& bytes : {"é\n"s, "\xEF\xBB\xBFé\n"s, "\xFF\xFE\xE9\0\n\0"s, "\xFE\xFF\0\xE9\0\n"s,
                                     "\xFF\xFE\0\0\xE9\0\0\0\n\0\0\0"s}) {
      EXPECT_EQ(decoded_as(named, bytes), "é\n");
    }
  }
}

TEST(Decode, LetsANamedEncodingOverruleAFalseMarkOfUtf8) {
  EXPECT_EQ(decoded_as("windows-1252", "\xEF\xBB\xBFna\xEFve"), "naïve");
}

TEST(Decode, ReadsShortWindowsText) {
  EXPECT_EQ(decoded_as("", "caf\xE9"), "café");
  EXPECT_EQ(decoded_as("", "name\nJos\xE9\nZo\xEB\nBj\xF8rn\nMu\xF1oz\n"), "name\nJosé\nZoë\nBjørn\nMuñoz\n");
  EXPECT_EQ(decoded_as("",
                       "\x93"
                       "A\x94, don\x92t \x80\x35"),
            "“A”, don’t €5");
  EXPECT_EQ(decoded_as("", std::string(100'000, '\n') + "\xE9"), std::string(100'000, '\n') + "é");
}

// Bytes from A0 up are the same letters in Windows-1252 as in Unicode.
TEST(Decode, ReadsAnySingleAccentAsWindowsText) {
  for (int byte = 0xA0; byte <= 0xFF; ++byte) {
    const std::string letter = {static_cast<char>(0xC0 + byte / 64), static_cast<char>(0x80 + byte % 64)};
    for (const auto& [before, after] : {std::pair("id\n1,na", "ve\n"), {"id\n1,", "10\n"}, {"caf", ""}})
      EXPECT_EQ(decoded_as("", before + std::string(1, static_cast<char>(byte)) + after), before + letter + after);
  }
}

TEST(Decode, NamesTheLineThatIsNotInTheEncoding) {
  using testing::StartsWith;
  EXPECT_THAT(decoded_as("", "a\nb\x81"), StartsWith("error: f:2: not windows-1252 text. Name its"));
  EXPECT_THAT(decoded_as("", russian), StartsWith("error: f: not UTF-8 or Windows-1252 text"));
  EXPECT_THAT(decoded_as("", "\xEF\xBB\xBFé\n\xE9 a"), StartsWith("error: f:2: not UTF-8 text"));
  EXPECT_THAT(decoded_as("", "\xFF\xFE\n\0a"s), StartsWith("error: f:2: not UTF-16LE text"));
  EXPECT_THAT(decoded_as("utf-8", "\n\n\xE9 a"), StartsWith("error: f:3: not utf-8 text"));
  EXPECT_THAT(decoded_as("klingon", "a"), StartsWith("error: --encoding klingon: no encoding"));
}

TEST(Decode, SkipsOnlyTheLineOfAStreamThatItCannotRead) {
  LineDecoder decoder(Context({}), "f");
  EXPECT_EQ(decoder.as_utf8(russian), "");
  EXPECT_EQ(decoder.as_utf8("caf\xE9"), "café");
  EXPECT_EQ(decoder.as_utf8("café"), "café");
}

}  // namespace
}  // namespace evenhand
