#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stats/interval.hpp"

namespace evenhand {

// A number as it is written, with its sign, currency, multiplier and scale: "-$1.2m", "7 out of 10".
struct Numeral {
  std::size_t begin = 0;
  std::size_t end = 0;
  // Nothing unless it can be read whole, and in one way only. A number in words has none.
  std::optional<double> value;
  // A currency's sign, "%", or empty.
  std::string unit;
  // The 10 of "7/10".
  std::optional<double> out_of;
};

// `text` has no markup. `range` settles whether "52.000" is fifty-two or fifty-two thousand, where only one fits.
std::vector<Numeral> numerals_in(std::string_view text, Range range);

}  // namespace evenhand
