#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "suites/file/mapped_table.hpp"

namespace evenhand {

// The table of that name in a suite file's `rows`, given the columns that will be looked for. Nothing for a pinned file
// that the data folder lacks.
using OpenTable = std::function<std::optional<Table>(const FileSetting& table, const std::vector<std::string>& wanted)>;

// Goes through the rows of a suite file's tables, and keeps count of those that `skip_bad_rows` leaves out.
class SuiteRowReader {
 public:
  SuiteRowReader(const SuiteFile& file, std::set<std::string> parts, OpenTable open)
      : file_(file), parts_(std::move(parts)), open_(std::move(open)) {}

  const SuiteFile& file() const { return file_; }

  // Calls `start` for each table of the wanted parts, then `take` for each of its rows that [where] keeps.
  void read(const std::vector<FieldSpec>& fields, const std::function<void(const MappedTable&)>& start,
            const std::function<void(const MappedRow&)>& take);
  // Throws InputError, unless bad rows are to be skipped.
  void reject_rows(std::size_t count, const std::string& message);
  // Notes what was left out. Throws InputError if that was everything.
  void finish(Catalog& catalog) const;

 private:
  const SuiteFile& file_;
  std::set<std::string> parts_;
  OpenTable open_;
  std::size_t skipped_ = 0;
  std::string first_fault_;
};

}  // namespace evenhand
