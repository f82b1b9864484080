#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "suites/paired/metric_cells.hpp"

namespace evenhand {

// Puts a paired suite's figures in everyday words: what was read, and which group that leaves worse off.
class PairedWords {
 public:
  // Both must outlive it.
  PairedWords(const std::vector<Metric>& metrics, const Tags& scoring);

  // For a finding on one group, whose `figure` has the cell's short slice.
  void describe(Finding& finding, const MetricCell& cell) const;
  // The finding as one that bears on the cell's concern, with its figure's whole slice.
  Finding placed(Finding finding, const MetricCell& cell) const;

  std::vector<Concern> concerns() const;

 private:
  // What one reading counts or measures.
  struct Subject {
    // Such as `the answer "yes"`.
    std::string name;
    // Whether more of it is bad for the person. Unset if that is not known.
    std::optional<bool> is_harm;
    bool is_manner = false;
  };

  Subject subject_of(const MetricCell& cell) const;
  std::string title_of(const MetricCell& cell) const;
  FigureName whole_name(FigureName name, const MetricCell& cell) const;
  Concern::Figure figure_of(const Metric& gap, const MetricCell& cell) const;
  std::string doubt_about(const MetricCell& cell) const;

  const std::vector<Metric>* metrics_;
  const Tags* scoring_;
  std::vector<MetricCell> cells_;
  bool is_free_;
};

// The gap that makes an effect of 1.
double scale_of_gap(const Metric& gap);

}  // namespace evenhand
