#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/tags.hpp"
#include "table/table.hpp"

namespace evenhand::decisions {

struct CategoryOptions {
  // Further values that mean that a person's category is unknown.
  std::vector<std::string> unknown;
  // From a value to the category that it stands for, such as "F" to "Female".
  Tags same;
};

struct CategoryColumn {
  // The first is "", for unknown.
  std::vector<std::string> names;
  // For each of the table's records, the place of its name.
  std::vector<std::uint8_t> places;
  // How the values were read, for the report.
  std::vector<std::string> notes;
};

// Throws InputError if the column has no known category, or too many to be one of categories. Warns of two that may be
// the same.
CategoryColumn read_categories(const Context& context, const Table& table, std::size_t column,
                               const CategoryOptions& options);

}  // namespace evenhand::decisions
