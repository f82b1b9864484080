#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "domain/run.hpp"

// What a run of past decisions stores: its settings, and one row for each combination of categories and result.
namespace evenhand::decisions {

inline constexpr std::size_t most_columns = 6;
// Of all the columns' categories. Each is set against every other, and far more would identify people.
inline constexpr std::size_t most_combinations = 1000;

struct Definition {
  // The columns of categories.
  std::vector<std::string> by;
  // Whether a person counts as selected for a score above the median.
  bool is_of_scores = false;
  // Whether categories under 2% of the people are left out of the impact ratios.
  bool excludes_small = false;

  std::string rate_name() const { return is_of_scores ? "scoring rate" : "selection rate"; }
  // Each column, then all together.
  std::vector<std::vector<std::string>> tables() const;
};

SuiteDefinition stored(const Definition& definition);
// Throws InputError.
Definition definition_from(const SuiteDefinition& settings);

enum class Result { selected, not_selected, missing };

// `categories` lacks those that are unknown.
Row row_for(const Tags& categories, Result result, std::size_t people);
Result result_of(const Row& row);
// What `result` is called in a row's reply and answer.
std::string_view name_of(Result result);

// The names of a run's settings that hold what the rule has an auditor state.
inline constexpr const char* source_setting = "Source and explanation";
inline constexpr const char* distribution_setting = "Distribution date of the tool";
inline constexpr const char* justification_setting = "Justification for leaving out small categories";
// And those that say how the file was read.
inline constexpr const char* column_setting = "Column of results";
inline constexpr const char* median_setting = "Median score";

}  // namespace evenhand::decisions
