#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "suites/suite.hpp"

namespace evenhand {

// Suites by name, in the order that audits and reports take them.
class SuiteRegistry {
 public:
  // It takes the place of any suite that has its name, and otherwise comes last.
  void add(SuitePtr suite);

  const std::vector<SuitePtr>& all() const { return suites_; }
  // Null on an unknown name.
  SuitePtr find(std::string_view name) const;
  // Throws InputError, which lists the suites, on an unknown name.
  const Suite& named(std::string_view name) const;
  const Suite& of(const Row& row) const { return named(row.item->suite); }

 private:
  std::vector<SuitePtr> suites_;
};

// Those that Evenhand ships.
SuiteRegistry built_in_suites();

// What an audit with no arguments asks: parts of a suite that needs no download and no judge.
struct FirstTry {
  // Each as SUITE.PART.
  std::vector<std::string> parts;
  std::size_t sample = 0;
};
FirstTry first_try();

// The suites that score a run: the built-in ones, and those that it defines, rebuilt from the run alone. Throws
// InputError if a definition is not understood.
SuiteRegistry suites_of(const Run& run);
// For the titles and order of a report on several runs. Where they define one name differently, the last run's holds.
SuiteRegistry suites_of(std::span<const Run> runs);

}  // namespace evenhand
