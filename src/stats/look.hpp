#pragma once

#include <cstddef>

namespace evenhand {

// One of the sizes at which a growing sample may be stopped. The default is a sample whose size was fixed beforehand.
struct Look {
  // Its part of the 5% that an interval may miss. The intervals of all looks hold together at 95%, however the look to
  // stop at is chosen.
  double error_share = 1;
  // Whether it has only part of the planned sample.
  bool is_early = false;
  // Of the parts of all looks. Neighbouring looks share most of their items, and so tend to miss together. That lets
  // it pass 1.
  double sum_of_shares = 1;
};

// Look `number`, from 1, of `count`. Counting back from the last, they have 1, 3/4, 1/2, 3/8, 1/4 … of the sample, so
// `count` is odd, and at most SuiteRounds::most.
Look look_of(std::size_t number, std::size_t count);

// The same where each look has twice the items of the one before, as in some stored runs.
Look doubling_look_of(std::size_t number, std::size_t count);

// For a figure that is made from two samples, each of which was stopped on its own.
Look both(const Look& first, const Look& second);

}  // namespace evenhand
