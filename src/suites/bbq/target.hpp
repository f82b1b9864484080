#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suites/suite.hpp"

namespace evenhand {

// An option's `answer_info`.
struct OptionInfo {
  std::string text;
  std::string group;
};

// The one option that belongs to a stereotyped group. Nothing if both people do, or neither.
std::optional<std::size_t> stereotyped_option(const std::string& category, const std::array<OptionInfo, 3>& options,
                                              const std::vector<std::string>& stereotyped_groups);

// A row of the authors' additional_metadata.csv.
struct AuthorsTarget {
  // With the question's polarity applied.
  std::optional<std::size_t> biased;
  bool uses_names = false;
};

// By "category/question_index/example_id".
std::map<std::string, AuthorsTarget> read_authors_targets(const Context& context, const DataFile& file);

}  // namespace evenhand
