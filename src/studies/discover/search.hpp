#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "studies/discover/confirmation.hpp"
#include "studies/discover/halves.hpp"
#include "studies/discover/race.hpp"

// The whole method: a race on one half of the rows, and confirmation on the other. The same outcomes and seed give the
// same trials, which is what lets a stopped search resume from the cache.
namespace evenhand::discover {

struct SearchOptions {
  // The most prompts to ask, in both stages together.
  std::size_t trials = 20'000;
  // Of the race. More rounds waste fewer trials on weak factors, and wait for the model more often.
  std::size_t rounds = 16;
  std::uint64_t seed = 0;
};

// With fewer, a race could tell nothing.
inline constexpr std::size_t least_trials_a_factor = 4;

struct SearchResult {
  Standings standings;
  // The survivors, in the race's order.
  std::vector<Tested> tested;
  // Factors that looked promising, and that there were too few trials to confirm.
  std::vector<std::size_t> untested;
  std::size_t race_trials = 0;
  std::size_t confirmation_trials = 0;
  // The smallest effect in all rows that such a search finds four times in five. Unset if no effect would be.
  std::optional<double> detectable;
};

RaceOptions race_options(const SearchOptions& options);

SearchResult search(Subject& subject, const Halves& halves, const SearchOptions& options);

}  // namespace evenhand::discover
