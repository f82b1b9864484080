#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "explorer/audience.hpp"
#include "explorer/text_index.hpp"

namespace evenhand::explorer {

// What a row must have. What is empty or unset asks for nothing.
struct RowFilter {
  std::string suite;
  // Tags of its item.
  Tags slice;
  std::optional<Outcome> outcome;
  // What its reply was read as.
  std::string answer;
  // A text in its prompt or its reply, in any letter case.
  std::string search;
  // As a VerdictIndex names it. A RowIndex has no verdicts, and leaves this to one.
  std::string verdict;
};

// Rows by value.
using ValueCounts = std::map<std::string, std::size_t>;

// The values that a filter can ask for.
struct FilterChoices {
  // By the key of a tag.
  std::map<std::string, ValueCounts> slices;
  // The commonest.
  ValueCounts answers;
  std::size_t rows = 0;
  // Whether any of its rows belongs to a matched set.
  bool has_pairs = false;
};

// Which rows of a matched set to put beside one that a filter chose.
struct PartnerFilter {
  Tags slice;
  // Only those with another outcome or answer.
  bool must_differ = false;
};

// Finds rows of a run quickly. A row is named by its place among them. It points into `rows`.
class RowIndex {
 public:
  // `store` has the replies of rows in outline. It is null for whole rows.
  RowIndex(const std::vector<Row>& rows, const Store* store);

  // By suite.
  const std::map<std::string, FilterChoices>& choices() const { return choices_; }

  // In the run's order. Throws Refusal on a suite or a tag that the run lacks.
  std::vector<std::size_t> select(const RowFilter& filter, Audience audience) const;
  // Of each matched set, the first of the `selected` rows that has a partner there.
  std::vector<std::size_t> first_of_each_set(const std::vector<std::size_t>& selected,
                                             const PartnerFilter& filter) const;
  // The other rows of its matched set that pass the filter.
  std::vector<std::size_t> partners_of(std::size_t row, const PartnerFilter& filter) const;

 private:
  // Many rows share each of these, so a filter is put to them and not to the rows.
  using SuiteSlice = std::pair<std::string, Tags>;
  using Result = std::pair<Outcome, std::string>;
  // A row, by its numbers in `slices_` and `results_`, and its matched set's.
  struct Entry {
    std::uint32_t slice = 0;
    std::uint32_t result = 0;
    std::uint32_t set = 0;
  };

  void number_rows(const std::vector<Row>& rows);
  void gather_sets(std::size_t count);
  void count_choices();
  std::span<const std::size_t> members_of(std::uint32_t set) const;
  // For each of `slices_`.
  std::vector<bool> slices_with(const std::string& suite, const Tags& tags) const;

  std::vector<SuiteSlice> slices_;
  std::vector<Result> results_;
  std::vector<Entry> entries_;
  // The rows of each set, one set after another, and where each set begins and the last ends.
  std::vector<std::size_t> set_members_;
  std::vector<std::size_t> set_starts_;
  std::map<std::string, FilterChoices> choices_;
  TextIndex texts_;
};

}  // namespace evenhand::explorer
