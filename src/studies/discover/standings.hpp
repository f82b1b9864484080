#pragma once

#include <span>
#include <vector>

#include "studies/discover/subject.hpp"

// Ranks the factors by the race's replies. This only steers the search, and no figure of a discovery comes from it.
namespace evenhand::discover {

struct RaceReply {
  Trial trial;
  Observed observed;
};

struct Standing {
  // The likeliest way in which the factor matters, and how likely it is among those ways.
  Hypothesis best;
  double share_of_best = 0;
  // The logarithm of the Bayes factor for its mattering at all. Zero with no replies.
  double evidence = 0;
  // Its mean departure from what placebos get, over all its replies.
  double effect = 0;
  std::size_t asked = 0;
  std::size_t unread = 0;
};

struct Standings {
  // By factor.
  std::vector<Standing> factors;
  // Of an outcome about its row's mean, and about the mean of all.
  double variance_within_rows = 0;
  double total_variance = 0;
  std::size_t placebos = 0;
  std::size_t unread_placebos = 0;
};

// `earlier` has an entry for each factor. Those that it favours count less towards what is usual for a row.
Standings standings_from(std::span<const RaceReply> replies, const RowLayout& layout,
                         std::span<const Standing> earlier);

}  // namespace evenhand::discover
