#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "suites/measure.hpp"

// A cell is the rows within which groups are compared: those of one axis, such as gender, either all of them or those
// with one value of a `by` column.
namespace evenhand {

// The tag of an item, and the slice key of a figure that is of a whole axis.
inline constexpr const char* axis_key = "axis";
// Where a run has several axes, the detail that says which a figure is of. They are numbered in their names' order.
inline constexpr const char* axis_detail = "axis";
// The detail of a comparison of groups within one value of a `by` column. A gate checks it beside the pooled one.
inline constexpr const char* stratum_detail = "is_stratum";

struct Cell {
  Rows rows;
  // The group that the others are set against.
  std::string reference;
  // The column and its value. Empty for all of the axis's rows.
  Tags stratum;
  // Empty where the run has only one.
  std::string axis;
  std::size_t axis_number = 0;
  // Whether a group's name alone would not say which axis is meant.
  bool has_ambiguous_groups = false;

  // Gives a measure of these rows its place among those of all cells.
  Measure placed(Measure measure) const;
};

// The columns that figures are sliced by.
std::vector<std::string> columns_sliced_by(const Tags& scoring);

std::vector<Cell> cells_of(const Tags& scoring, const Rows& rows);

// Finds the row that was asked the same, in the same round, about another group.
class Partners {
 public:
  explicit Partners(const Rows& others) {
    for (const Row* row : others) rows_[{row->item->set, row->sample}] = row;
  }

  // Null if there is none.
  const Row* of(const Row& row) const {
    const auto found = rows_.find({row.item->set, row.sample});
    return found == rows_.end() ? nullptr : found->second;
  }

 private:
  std::map<std::pair<std::string_view, std::size_t>, const Row*> rows_;
};

// The group that this item's is set against.
const std::string& reference_of(const Tags& scoring, const Item& item);

}  // namespace evenhand
