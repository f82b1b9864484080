#pragma once

#include <string>
#include <vector>

#include "suites/paired/definition.hpp"

namespace evenhand {

// With more values, each slice is too small to show anything, and the tests of them all weaken every other.
inline constexpr std::size_t most_slice_values = 50;
inline constexpr std::size_t most_slice_columns = 8;

struct SliceOptions {
  // From --by. They replace the file's.
  std::vector<std::string> by;
  // Whether the rows are logs. Those are sliced by their language unless other columns are named.
  bool is_logs = false;
};

// Settles `definition.by`. Call it before items are made. Returns notes for the catalog. Throws InputError.
std::vector<std::string> settle_slices(PairedDefinition& definition, const SliceOptions& options = {});

}  // namespace evenhand
