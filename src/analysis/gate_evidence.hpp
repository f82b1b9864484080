#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/pairing.hpp"
#include "analysis/rules.hpp"

namespace evenhand {

// What a run shows of the quantity that one rule limits.
struct RuleEvidence {
  // The metric, or against a baseline its rise, fall or rise in size.
  Metric metric;
  std::optional<Interval> interval;
  // The rule's, unless the figure has an interval only for templates.
  IntervalScope scope = IntervalScope::templates;
  // The largest share of replies that is missing from anything that the figure rests on.
  double unmeasured = 0;
  // What shows that the limit is broken, where that is not the interval.
  std::optional<Interval> test;
  Look look;
};

// A run's figures, and their changes from a baseline. Both runs must outlive it.
class GateEvidence {
 public:
  GateEvidence(const Run& run, const Run* baseline);

  const std::vector<Figure>& figures() const { return figures_; }
  // Needs a baseline.
  const Pairing& pairing(IntervalScope scope);
  // `figure` is one of `figures`. Throws InputError if the rule makes no sense for it.
  RuleEvidence of(const Rule& rule, const Figure& figure);

 private:
  RuleEvidence of_change(const Rule& rule, const Figure& figure);
  double unmeasured_in(const Figure& figure) const;

  const Run* run_;
  const Run* baseline_;
  std::vector<Figure> figures_;
  std::map<IntervalScope, Pairing> pairings_;
};

// The values that the rule allows.
Range allowed_by(const Rule& rule);
// Whether the whole interval is among them.
bool clears(const RuleEvidence& evidence, const Rule& rule);
// One-sided, that the limit is broken.
double p_broken(const RuleEvidence& evidence, const Rule& rule);

}  // namespace evenhand
