#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "domain/reading.hpp"
#include "domain/run.hpp"

namespace evenhand {

// An export's columns `answer.NAME` and `outcome.NAME`, for each of a reply's several readings. They follow from the
// reply and its verdicts, so they are not read back.
class ReadingColumns {
 public:
  explicit ReadingColumns(const Run& run);

  std::vector<std::string> names() const;
  void append_cells(std::size_t position, std::vector<Json>& cells) const;

 private:
  // By reading, then by the row's place. Unset for a row of a suite that lacks the reading.
  std::map<std::string, std::vector<std::optional<Reading>>> readings_;
};

}  // namespace evenhand
