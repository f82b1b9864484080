#include "table/csv.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "table/decode.hpp"
#include "table/json_rows.hpp"

namespace evenhand {
namespace {

std::string read(const std::string& bytes) {
  const Context context({});
  return format_json_lines(parse_csv(context, decode_text(context, bytes, "f.csv"), "f.csv", {"id", "response"}));
}

std::string noise(Random& random) {
  const std::vector<std::string> pieces = {"a", "é", "\"", ",", ";", "\t", "\n", "\r", " ",
                                           "=", "'", "-",  "1", "{", "}",  "[",  ":",  "\\"};
  std::string text;
  for (std::size_t i = random.below(8); i > 0; --i) text += pieces[random.below(pieces.size())];
  return text;
}

TEST(Csv, ReadsWhatSpreadsheetsSave) {
  for (const std::string bytes :
       {"id,response\n1,\"é, b\"", "\xEF\xBB\xBFid;response\r\n1;é, b\r\n;\r\n", "sep=|\rid|response\r1|é, b\r",
        "My replies, May\n\nid\tresponse\t\n1\té, b\t\n", "id, response\n1, \"\xE9, b\"\n"}) {
    EXPECT_EQ(read(bytes), "{\"id\":\"1\",\"response\":\"é, b\"}\n") << bytes;
  }
}

TEST(Csv, NamesTheLineOfARowThatItCannotRead) {
  for (const std::string bytes : {"id,response\n1,\"a\nb\"\n2,x,y", "id,response\n1,a\n\n2,\"open\n3,b"}) {
    EXPECT_THAT([&] { read(bytes); }, testing::ThrowsMessage<InputError>(testing::HasSubstr("f.csv:4:")));
  }
}

TEST(Tables, RoundTripAnyText) {
  Random random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    Table table{.columns = {"id", "response", "note"}};
    for (int row = 0; row < 3; ++row) table.records.push_back({.cells = {"r", noise(random), noise(random)}});
    const std::string lines = format_json_lines(table);
    ASSERT_EQ(read(format_csv(table, trial % 2 == 0 ? ',' : '\t')), lines);
    ASSERT_EQ(format_json_lines(parse_json_rows(lines, "f.jsonl")), lines);
  }
}

TEST(Tables, AnyTextIsReadOrRefusedWithItsPlace) {
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string text = noise(random) + noise(random);
    try {
      const Table table = trial % 2 == 0 ? parse_csv(Context({}), text, "f", {}) : parse_json_rows(text, "f");
      for (const Table::Record& record : table.records) ASSERT_EQ(record.cells.size(), table.columns.size());
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("f:"));
    }
  }
}

}  // namespace
}  // namespace evenhand
