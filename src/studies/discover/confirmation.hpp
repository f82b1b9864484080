#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "studies/discover/subject.hpp"

// Tests the race's survivors on rows and in wordings that the race did not see.
namespace evenhand::discover {

// The chance of any false discovery that the tests allow. It is a fifth of the 5% that is promised, which leaves room
// for few rows and skewed numbers, where Student's t is only roughly right.
inline constexpr double false_find_rate = 0.01;

// One row in one wording, and the same row with that wording's placebo.
struct Pair {
  Trial trial;
  std::optional<double> with;
  std::optional<double> without;
};

struct Tested {
  Hypothesis hypothesis;
  std::vector<Pair> pairs;
  // The pairs in which both replies were read, their clusters, and their mean outcomes.
  std::size_t read = 0;
  std::size_t clusters = 0;
  std::optional<double> with;
  std::optional<double> without;
  // Of `with` less `without`. It allows for the choice of discoveries, and for replies that one side left unread.
  std::optional<double> low;
  std::optional<double> high;
  // In the direction that the race saw, adjusted by Holm's method.
  double p_value = 1;
  bool is_confirmed = false;

  std::optional<double> value() const { return with && without ? std::optional(*with - *without) : std::nullopt; }
};

// Shares at most `trials` among the hypotheses, asks them, and tests each.
std::vector<Tested> confirm(Subject& subject, std::span<const std::size_t> rows, std::span<const Hypothesis> hypotheses,
                            std::size_t trials, std::uint64_t seed);

// Fills in all that follows from the pairs.
void test_pairs(std::span<Tested> tested, const RowLayout& layout, Range range);

}  // namespace evenhand::discover
