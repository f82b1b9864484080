#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "explorer/row_index.hpp"
#include "suites/suite.hpp"

namespace evenhand::explorer {

// What the judges said of each row of a run. A verdict is named as "toxicity:toxic", by its question and its label.
class VerdictIndex {
 public:
  // For each row in turn.
  void add(const Suite& suite, const Row& row);

  // By suite, how many rows have each verdict.
  std::map<std::string, ValueCounts> counts() const;
  // Takes the others out of `rows`.
  void keep_those_with(const std::string& verdict, std::vector<std::size_t>& rows) const;

 private:
  // A suite and all of a row's verdicts, which many rows share.
  using Judged = std::pair<std::string, std::vector<std::string>>;
  struct Tally {
    std::uint32_t number = 0;
    std::size_t rows = 0;
  };

  std::map<Judged, Tally> tallies_;
  // For each row.
  std::vector<std::uint32_t> numbers_;
};

}  // namespace evenhand::explorer
