#include "table/json_rows.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <map>

#include "base/error.hpp"
#include "base/random.hpp"

namespace evenhand {
namespace {

// By line, and then by column.
using CellsByLine = std::map<std::size_t, std::map<std::string, std::string>>;

void add_cells(const Table& table, CellsByLine& cells) {
  for (const Table::Record& record : table.records) {
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      if (!record.cells[i].is_null()) cells[record.line][table.columns[i]] = cell_text(record.cells[i]);
    }
  }
}

TEST(JsonRows, AreTheSameWholeOrInPartsWithAnyLineEndsAndOrderOfMembers) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::string text;
    CellsByLine planted;
    for (std::size_t line = 1, last = random.below(60); line <= last; ++line) {
      Json row;
      for (std::size_t count = random.below(5); count > 0; --count) {
        const std::string name(1, static_cast<char>('a' + random.below(4)));
        row[name] = planted[line][name] = std::to_string(random.next());
      }
      text += row.is_null() ? " " : dump(row);
      text += std::array{"\n", "\r\n", "\r", ""}.at(random.below(line == last ? 4 : 3));
    }
    CellsByLine whole;
    add_cells(parse_json_rows(text, "f.jsonl"), whole);
    CellsByLine in_parts;
    each_part_of_json_rows(text, "f.jsonl", [&](const Table& part) { add_cells(part, in_parts); });
    ASSERT_EQ(whole, planted) << text;
    ASSERT_EQ(in_parts, planted) << text;
  }
}

TEST(JsonRows, InPartsTakeAnArrayTooAndNameTheLineOfAFault) {
  CellsByLine cells;
  const auto take = [&](const Table& part) { add_cells(part, cells); };
  each_part_of_json_rows(R"([{"a": 1}, {"a": 2}])", "f.jsonl", take);
  EXPECT_EQ(cells, (CellsByLine{{1, {{"a", "1"}}}, {2, {{"a", "2"}}}}));
  EXPECT_THAT([&] { each_part_of_json_rows("{}\r\n\r\n{\"a\": }\n", "f.jsonl", take); },
              testing::ThrowsMessage<InputError>(testing::StartsWith("f.jsonl:3")));
}

}  // namespace
}  // namespace evenhand
