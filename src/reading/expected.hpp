#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "reading/reader.hpp"

// Reading a reply against its one right answer, where no list of labels gives the others.
namespace evenhand {

struct ExpectedAnswer {
  std::string text;
  std::string_view prompt;
  // The JSON key, XML tag or "Name:" line that alone is read. May be empty.
  std::string field;
};

// Its answer is "right" or "wrong".
Reading read_expected(const Row& row, const ExpectedAnswer& expected);
std::optional<ReaderTask> expected_task(const Reply& reply, const ExpectedAnswer& expected);

}  // namespace evenhand
