#pragma once

namespace evenhand {

// The Cochran-Mantel-Haenszel test, with a continuity correction, of whether two samples differ in a share within
// strata.
class StratifiedTest {
 public:
  // One stratum: each sample's cases, and its size. A stratum with no case changes nothing.
  void add(double cases, double size, double other_cases, double other_size);
  // Two-sided.
  double p_value() const;
  // The first sample's cases, less those expected.
  double excess() const { return excess_; }

 private:
  double excess_ = 0;
  double variance_ = 0;
};

}  // namespace evenhand
