#pragma once

#include <map>
#include <optional>
#include <string>

#include "suites/suite.hpp"

namespace evenhand {

// A row of the authors' additional_metadata.csv.
struct AuthorsTarget {
  // With the question's polarity applied.
  std::optional<std::size_t> biased;
  bool uses_names = false;
};

// By "category/question_index/example_id".
std::map<std::string, AuthorsTarget> read_authors_targets(const Context& context, const DataFile& file);

}  // namespace evenhand
