#pragma once

#include <vector>

#include "domain/stopping.hpp"
#include "run/selection.hpp"

namespace evenhand {

// Which items an audit with --until asks in each round. Each round's sample is a random part of the next one's, in
// whole sets and spread over parts, slices and templates. All sets have the same chance, so no weight changes.
class RoundPlan {
 public:
  // Gives each of the selection's items its `round`.
  explicit RoundPlan(Selection& selection);

  // For the first round.
  const Stopping& start() const { return start_; }
  // Whether the item at that place in the selection is to be asked by the time that an audit has come so far.
  bool holds(std::size_t place, const Item& item, const Stopping& reached) const;

 private:
  struct Place {
    // Among its suite's slices.
    std::size_t slice = 0;
    // Whether it is asked in the first round, although its `round` is later, so that no slice goes unseen.
    bool is_asked_ahead = false;
  };

  void add_suite(const Suite& suite, Selection& selection);

  Stopping start_;
  std::vector<Place> places_;
};

}  // namespace evenhand
