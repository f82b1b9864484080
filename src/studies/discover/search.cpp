#include "studies/discover/search.hpp"

#include <algorithm>

#include "studies/discover/detectable.hpp"

namespace evenhand::discover {
namespace {

constexpr double share_for_confirmation = 0.2;
// The best few are always tested, so that a search which finds nothing has bounds to show.
constexpr std::size_t least_survivors = 3;
constexpr std::size_t most_survivors = 20;
constexpr std::size_t least_pairs_a_survivor = 100;

}  // namespace

RaceOptions race_options(const SearchOptions& options) {
  const auto kept = static_cast<std::size_t>(share_for_confirmation * static_cast<double>(options.trials));
  return {options.trials - kept, options.rounds, options.seed};
}

SearchResult search(Subject& subject, const Halves& halves, const SearchOptions& options) {
  Race race(subject, halves.race, race_options(options));
  race.run();
  SearchResult result{.standings = race.standings(), .race_trials = race.trials_used()};
  const std::size_t trials = options.trials - result.race_trials;
  const std::size_t room = std::clamp(trials / 2 / least_pairs_a_survivor, least_survivors, most_survivors);
  std::vector<Hypothesis> survivors;
  for (const std::size_t factor : race.ranking()) {
    const Standing& standing = result.standings.factors[factor];
    if (survivors.size() >= least_survivors && standing.evidence < promising_evidence) break;
    if (survivors.size() < room) {
      survivors.push_back(standing.best);
    } else {
      result.untested.push_back(factor);
    }
  }
  result.tested = confirm(subject, halves.confirmation, survivors, trials, options.seed);
  for (const Tested& each : result.tested) result.confirmation_trials += 2 * each.pairs.size();
  result.detectable = detectable_effect(subject, halves, options, result);
  return result;
}

}  // namespace evenhand::discover
