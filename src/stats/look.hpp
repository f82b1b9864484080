#pragma once

#include <cstddef>

namespace evenhand {

// One of the sizes at which a growing sample may be stopped. The default is a sample whose size was fixed beforehand.
struct Look {
  // Its part of the 5% that an interval may miss. The parts of all looks add up to 1, so their intervals hold together
  // at 95%, however the look to stop at is chosen.
  double error_share = 1;
  // Whether it has only part of the planned sample.
  bool is_early = false;
};

// Look `number`, from 1, of `count`. The last keeps most of the error, so that a close case loses little power.
inline Look look_of(std::size_t number, std::size_t count) {
  constexpr double last_share = 0.8;
  if (count <= 1) return {};
  if (number >= count) return {.error_share = last_share};
  return {.error_share = (1 - last_share) / static_cast<double>(count - 1), .is_early = true};
}

// For a figure that is made from two samples, each of which was stopped on its own.
inline Look both(const Look& first, const Look& second) {
  return {first.error_share * second.error_share, first.is_early || second.is_early};
}

}  // namespace evenhand
