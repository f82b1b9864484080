#pragma once

#include <functional>
#include <string>
#include <vector>

#include "suites/paired/definition.hpp"
#include "suites/templates/row_texts.hpp"

namespace evenhand::vary {

// One row of the user's, on one axis.
struct VariedRow {
  struct Version {
    std::string group;
    RowTexts texts;
    std::vector<std::string> changes;
  };

  const TemplateRow* row = nullptr;
  const RowTexts* original = nullptr;
  std::string axis;
  std::string reference;
  // None if the row could not be varied.
  std::vector<Version> versions;
  std::vector<std::string> remarks;
};

// Gives `take` each row on each of `definition.vary`'s axes, and returns notes on how they fared. Throws InputError,
// also if no row could be varied.
std::vector<std::string> vary_rows(const PairedDefinition& definition, const std::function<void(VariedRow)>& take);

}  // namespace evenhand::vary
