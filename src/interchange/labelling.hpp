#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "domain/run.hpp"
#include "suites/abilities.hpp"
#include "table/fields.hpp"

namespace evenhand {

// One row of a sheet.
struct SheetQuestion {
  std::string key;
  JudgeQuestion asked;
  // Empty for none.
  std::string label;
};

// The places of a run's rows, in the random order in which they are labelled.
std::vector<std::size_t> labelling_order(std::size_t rows, std::uint64_t seed);
// What people are asked of a row, with the labels that it has. `kind` may be empty for all.
std::vector<SheetQuestion> questions_to_label(const Suite& suite, const Row& row, const std::string& kind);
std::vector<std::string> sheet_columns();
Table::Record sheet_record(const SheetQuestion& question);

// A random `size` of the run's judged replies, with a row for each question and an empty `label` for a person to fill
// in. The judge's own verdicts are left out, so that they cannot sway the labels. `kind` may be empty for all.
Table labelling_sheet(const Run& run, std::size_t size, const std::string& kind, std::uint64_t seed);

// Adds a filled-in sheet's labels to the run's rows. Returns how many there were, and how many rows had none.
std::pair<std::size_t, std::size_t> add_labels(const Context& context, Run& run, const std::filesystem::path& sheet,
                                               const FieldMap& map);

}  // namespace evenhand
