#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "suites/suite.hpp"

// The figures of an audit that stopped asking some slices before others. Where it stopped depends on the replies, so
// pooling all of them would be biased. Each figure therefore takes only the sample of the last round that every one of
// its slices finished, and that round's share of the error.
namespace evenhand {

// Null unless the run is of an audit with --until.
const SuiteRounds* rounds_of(const RunInfo& info, const std::string& suite);

// Which of a suite's slices each of its figures rests on. In doubt, it takes a slice to count.
class FigureSlices {
 public:
  // It keeps a pointer to `rounds`.
  FigureSlices(const Suite& suite, const Rows& rows, const SuiteRounds& rounds);

  // Places in `rounds.slices`.
  std::vector<std::size_t> of(const std::string& metric, const Tags& slice) const;
  // The last round that all of those have finished.
  std::size_t round_of(const std::string& metric, const Tags& slice) const;

 private:
  const SuiteRounds* rounds_;
  // Each tag of any slice, with its value.
  std::set<Tags::value_type> known_tags_;
  // Without the metrics that no part has on its own.
  std::map<std::string, std::set<std::string>> parts_by_metric_;
};

// The suite's measures, each on the rows of its own round and with that round's `look`.
void each_measure_at_its_round(const Suite& suite, const Rows& rows, const SuiteRounds& rounds,
                               const TakeMeasure& take);

// Says how far the suite was asked, and what that does to its figures.
Finding stopping_finding(const SuiteRounds& rounds, const Rows& rows);

}  // namespace evenhand
