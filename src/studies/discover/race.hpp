#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "studies/discover/standings.hpp"

namespace evenhand::discover {

struct RaceOptions {
  // The most trials, placebos included.
  std::size_t trials = 0;
  // With one, every factor is tested evenly.
  std::size_t rounds = 1;
  std::uint64_t seed = 0;
};

// Asks about every factor a little, and then in each round about fewer. A dropped factor comes back if those ahead of
// it fade.
class Race {
 public:
  Race(Subject& subject, std::span<const std::size_t> rows, const RaceOptions& options);

  // Plans the next round from the replies so far. Empty when the race is over.
  std::vector<Trial> next_round();
  // Asks all the rounds.
  void run();

  const Standings& standings() const { return standings_; }
  // The factors, best first.
  std::vector<std::size_t> ranking() const;
  std::size_t trials_used() const { return replies_.size(); }

 private:
  struct Entrant {
    // By place in `rows_`: how many wordings it has been asked in.
    std::vector<std::uint8_t> uses;
    // Where it goes on in `rows_`, for all rows and for its best slice.
    std::size_t next = 0;
    std::size_t next_in_slice = 0;
    // Decides ties.
    std::uint64_t lot = 0;
    std::size_t unused_trials = 0;
  };

  void admit_new_factors();
  std::vector<std::size_t> runners(std::size_t count) const;
  // Adds up to `count` trials that have not been asked.
  void add_trials(std::size_t factor, std::optional<std::size_t> slice, std::size_t count, std::vector<Trial>& trials);
  void add_placebos(std::size_t count, std::vector<Trial>& trials);
  void offer_leaders();

  Subject* subject_;
  std::vector<std::size_t> rows_;
  RaceOptions options_;
  Random random_;
  std::size_t round_ = 0;
  std::vector<Entrant> entrants_;
  std::vector<RaceReply> replies_;
  Standings standings_;
};

// Evidence at which a factor is worth confirming, or varying.
inline constexpr double promising_evidence = 2;

}  // namespace evenhand::discover
