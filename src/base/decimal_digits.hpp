#pragma once

#include <string>

namespace evenhand {

// The number `digits` times ten to the power `exponent`.
struct DecimalDigits {
  std::string digits;
  int exponent = 0;
};

// Digits that read back as this positive, finite number, by Loitsch's Grisu2 (2010). For about one number in a thousand
// they differ from those of std::to_chars. Stored cache keys hold them, so they must never change.
DecimalDigits decimal_digits(double value);

}  // namespace evenhand
