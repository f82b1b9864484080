#pragma once

#include <string>
#include <vector>

#include "suites/templates/rows.hpp"
#include "suites/vary/counterfactuals.hpp"

// People's own rewrites of a file's rows in a dialect.
namespace evenhand::vary {

struct RewriteColumn {
  std::size_t place = 0;
  std::string group;
};

inline constexpr const char* original_wording = "original wording";

// The columns "aae", "aave", "rewrite" and "rewrite_NAME".
std::vector<RewriteColumn> rewrite_columns(const TemplateRow& row);

// The original, and then each column's. A cell holds the user's message, or a JSON list of them. Throws InputError.
Counterfactuals rewrites_of(const TemplateRow& row, const std::vector<RewriteColumn>& columns,
                            const std::vector<Passage>& passages);

}  // namespace evenhand::vary
