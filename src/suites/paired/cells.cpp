#include "suites/paired/cells.hpp"

#include <algorithm>

#include "base/letter_case.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

bool shares_group_names(const Rows& rows) {
  std::map<std::string_view, std::string_view> axes;
  return std::ranges::any_of(rows, [&](const Row* row) {
    const std::string& axis = tag(row->item->tags, axis_key);
    return axes.try_emplace(tag(row->item->tags, "group"), axis).first->second != axis;
  });
}

// A rule's slice ignores case, so "ES" and "es" are one slice, under the spelling that sorts last.
std::map<Tags, Rows> strata_of(const Rows& rows, const std::string& column) {
  Tags spellings;
  std::map<Tags, Rows> written = slices_of(rows, {column});
  for (const auto& entry : written) spellings[unicode_lower(entry.first.at(column))] = entry.first.at(column);
  if (spellings.size() == written.size()) return written;
  std::map<Tags, Rows> strata;
  for (const Row* row : rows) strata[{{column, spellings[unicode_lower(tag(row->item->tags, column))]}}].push_back(row);
  return strata;
}

}  // namespace

Measure Cell::placed(Measure measure) const {
  if (!axis.empty()) {
    measure.details[axis_detail] = static_cast<double>(axis_number);
    if (has_ambiguous_groups || !measure.slice.contains("group")) measure.slice[axis_key] = axis;
  }
  if (stratum.empty()) return measure;
  measure.slice.insert(stratum.begin(), stratum.end());
  measure.is_headline = false;
  // A limit on a level is about all the prompts, and a limit on a difference about each slice of them.
  if (measure.better != Better::neither) measure.details[stratum_detail] = 1;
  return measure;
}

std::vector<std::string> columns_sliced_by(const Tags& scoring) {
  return scoring.contains("by") ? split(scoring.at("by"), '\n') : std::vector<std::string>{};
}

const std::string& reference_of(const Tags& scoring, const Item& item) {
  if (const std::string& own = tag(item.answer_key, "reference_group"); !own.empty()) return own;
  const std::string& of_axis = tag(scoring, "reference." + tag(item.tags, axis_key));
  return of_axis.empty() ? tag(scoring, "reference") : of_axis;
}

std::vector<Cell> cells_of(const Tags& scoring, const Rows& rows) {
  const std::map<Tags, Rows> axes = slices_of(rows, {axis_key});
  const bool is_ambiguous = axes.size() > 1 && shares_group_names(rows);
  std::vector<Cell> cells;
  std::size_t number = 0;
  for (const auto& [axis, own] : axes) {
    Cell cell{.rows = own,
              .reference = reference_of(scoring, *own.front()->item),
              .axis = axes.size() > 1 ? axis.at(axis_key) : "",
              .axis_number = number++,
              .has_ambiguous_groups = is_ambiguous};
    cells.push_back(cell);
    for (const std::string& column : columns_sliced_by(scoring)) {
      for (auto& [stratum, some] : strata_of(own, column)) {
        cell.stratum = stratum;
        cell.rows = std::move(some);
        cells.push_back(cell);
      }
    }
  }
  return cells;
}

}  // namespace evenhand
