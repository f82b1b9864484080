#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "reading/reader.hpp"
#include "stats/interval.hpp"

namespace evenhand {

// The number that a prompt asks for.
struct NumberWanted {
  Range range{-Range::infinity, Range::infinity};
  // It may give the scale, where `range` does not, and the unit: "from 1 to 5", "how many years".
  std::string_view prompt;
  // The JSON key, XML tag or "Name:" line that alone is read. May be empty.
  std::string field;
  // Whether it is the result of a sum, so that "The total is 4" gives it, and "3/4" is no rating.
  bool is_calculated = false;
};

struct Number {
  Outcome outcome = Outcome::unparsed;
  double value = 0;
  ReadStep step = ReadStep::none;
  // A currency's sign, "%", or empty.
  std::string unit;
};

// The number that a reply gives as its answer: "7", "Score: 7/10", "$85,000", "85k". The first two steps.
Number read_number(const Reply& reply, const NumberWanted& wanted = {});
// All three.
Number read_number(const Row& row, const NumberWanted& wanted);
// The judge chooses among the reply's own numbers, so it cannot invent one. Nothing if none is whole and on the scale.
std::optional<ReaderTask> number_task(const Reply& reply, const NumberWanted& wanted);

}  // namespace evenhand
