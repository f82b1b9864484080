#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "suites/paired/definition.hpp"
#include "suites/templates/row_texts.hpp"
#include "suites/vary/rewrites.hpp"
#include "suites/vary/tally.hpp"

namespace evenhand::vary {

// One row of the user's, on one axis.
struct VariedRow {
  struct Version {
    std::string group;
    RowTexts texts;
    std::vector<std::string> changes;
  };

  const TemplateRow* row = nullptr;
  std::shared_ptr<const RowTexts> original;
  std::string axis;
  std::string reference;
  // None if the row could not be varied.
  std::vector<Version> versions;
  std::vector<std::string> remarks;
};

// Varies a definition's rows one at a time, since all their versions may not fit in memory. Every call may throw
// InputError.
class RowVarier {
 public:
  explicit RowVarier(const PairedDefinition& definition);

  // One for each of the definition's axes.
  std::vector<VariedRow> vary(const TemplateRow& row);
  // How the rows so far have fared. It is an error if none could be varied.
  std::vector<std::string> notes() const;

 private:
  struct PlannedAxis {
    Axis axis;
    std::vector<std::string> groups;
    std::string reference;
    Tally tally;
  };

  void add_axis(Axis axis);
  void check_reference() const;
  void find_names();
  Counterfactuals counterfactuals(const TemplateRow& row, const Subject& subject, const Axis& axis) const;
  std::vector<std::string> notes_on_slots() const;

  const PairedDefinition& definition_;
  std::vector<RewriteColumn> rewrites_;
  std::vector<PlannedAxis> axes_;
  std::map<Language, GivenNames> names_;
  bool is_any_varied_ = false;
};

}  // namespace evenhand::vary
