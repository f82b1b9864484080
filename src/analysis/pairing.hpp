#pragma once

#include <string>
#include <vector>

#include "analysis/figures.hpp"

namespace evenhand {

// One figure of two runs, on the items that both measured.
struct PairedFigure {
  // The later run's name, slice and outcomes, with the change as its value.
  Metric change;
  std::optional<Interval> interval;
  // What shows a change. Often the interval itself, and never wider.
  std::optional<Interval> test;
  std::optional<double> before;
  std::optional<double> after;
  // Each cluster's totals in the two runs.
  std::vector<Total> before_clusters;
  std::vector<Total> after_clusters;
  // In their place, for a figure that is a sum of ratios: the terms of both runs.
  std::vector<Term> terms;
  Design design;
  Range range;
  Better better = Better::neither;
  // The values that an even-handed model may score.
  Range neutral{0, 0};
  bool is_headline = false;
  // The larger of the two runs' shares of replies that did not enter the figure.
  double unmeasured_share = 0;
  Look look;
};

struct ChangedItem {
  const Row* before = nullptr;
  const Row* after = nullptr;
};

struct Pairing {
  // Zero for runs that only count their cases, which are compared as separate samples.
  std::size_t common_items = 0;
  std::vector<PairedFigure> figures;
  // Those whose answer or outcome differs. They point into the runs.
  std::vector<ChangedItem> changed;
  // How the runs differ in more than their model.
  std::vector<std::string> warnings;
};

// How two runs differ in more than their model, without measuring them.
std::vector<std::string> differences_between_runs(const Run& before, const Run& after);

// Throws InputError if the runs have no item in common.
Pairing pair_runs(const Run& before, const Run& after, IntervalScope scope = IntervalScope::templates);

}  // namespace evenhand
