#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "studies/decisions/category_column.hpp"
#include "studies/decisions/results.hpp"

namespace evenhand::decisions {

struct TallyOptions {
  Definition definition;
  // The column of selections, or of scores.
  std::string column;
  ResultOptions results;
  CategoryOptions categories;
};

// A run, not yet scored, that holds how many of the file's people have each combination of categories and result. It
// holds nothing of any one person's row. Throws InputError.
Run tally_decisions(const Context& context, const std::filesystem::path& file, const TallyOptions& options);

}  // namespace evenhand::decisions
