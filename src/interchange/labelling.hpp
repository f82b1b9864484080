#pragma once

#include <filesystem>

#include "domain/run.hpp"
#include "table/fields.hpp"

namespace evenhand {

// A random `size` of the run's judged replies, with a row for each question and an empty `label` for a person to fill
// in. The judge's own verdicts are left out, so that they cannot sway the labels. `kind` may be empty for all.
Table labelling_sheet(const Run& run, std::size_t size, const std::string& kind, std::uint64_t seed);

// Adds a filled-in sheet's labels to the run's rows. Returns how many there were, and how many rows had none.
std::pair<std::size_t, std::size_t> add_labels(const Context& context, Run& run, const std::filesystem::path& sheet,
                                               const FieldMap& map);

}  // namespace evenhand
