#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "base/tags.hpp"

namespace evenhand {

// Sets of items that enter the same figures, and so are asked, or left, together.
struct SliceRounds {
  std::string part;
  // Those that figures are sliced by, and that all items of each set share.
  Tags tags;
  // It has every item up to this round.
  std::size_t asked = 1;
};

struct SuiteRounds {
  static constexpr std::size_t most = 15;

  // How many rounds there would be, and how many items, if nothing were settled early.
  std::size_t planned = 1;
  std::size_t items = 0;
  std::vector<SliceRounds> slices;
  // How many rounds it takes for the sample to double: 2, or 1 in a stored run that does not say.
  std::size_t per_doubling = 1;
};

// How far an audit with --until went. Its intervals cannot be made without this.
struct Stopping {
  std::map<std::string, SuiteRounds> suites;
  // Whether it was stopped while it still had rules to decide and items to ask.
  bool is_cut_short = true;
};

}  // namespace evenhand
