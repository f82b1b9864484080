#pragma once

#include <cstddef>
#include <vector>

#include "domain/document.hpp"
#include "suites/registry.hpp"

namespace evenhand {

// An ability of a suite: each of its rows stands for as many independent cases as its item's weight. The cases
// themselves are not stored, so two runs share none, and its measures come with `given` estimates.
class CountsCases {
 public:
  virtual ~CountsCases() = default;
  // The report of a run that holds this suite alone. The usual one is made for prompts and replies.
  virtual exhibits::Document report(const Run& run, const std::vector<Finding>& findings) const = 0;
};

// The detail of such a suite's figures that says how many cases entered them.
inline constexpr const char* cases_detail = "cases";

// Null unless the run is of one suite, which counts cases.
const CountsCases* counting_suite(const SuiteRegistry& suites, const RunInfo& run);
bool counts_cases(const Run& run);
// For a row of such a suite.
std::size_t cases_in(const Row& row);
// Of its rows, or of the cases that they stand for.
OutcomeCounts outcomes_of(const Run& run);

}  // namespace evenhand
