#include "table/grid.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/column_key.hpp"
#include "table/limits.hpp"

namespace evenhand {

HeaderFinder::HeaderFinder(const std::vector<std::string>& wanted) {
  for (const std::string& name : wanted) names_.insert(column_key(name));
  names_.erase("");
}

HeaderEvidence HeaderFinder::weigh(const std::vector<Json>& cells, bool is_first) const {
  std::set<std::string> found;
  for (const Json& cell : cells) {
    if (!cell.is_string() || cell.get_ref<const std::string&>().size() >= 100) continue;
    if (std::string name = column_key(cell_text(cell)); names_.contains(name)) found.insert(std::move(name));
  }
  return {found.size(), is_first, cells.size() - std::ranges::count_if(cells, is_blank)};
}

bool is_blank(const Json& cell) { return cell.is_string() && trim(cell.get_ref<const std::string&>()).empty(); }

bool needs_guard(std::string_view text) {
  // Spreadsheets in East Asian locales run the wide forms too.
  static constexpr std::array<std::string_view, 10> starts = {"=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠"};
  text.remove_prefix(std::min(text.find_first_not_of("' \n"), text.size()));
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool GridBuilder::repeats_header(const std::vector<Json>& cells) const {
  // Files joined with cat keep each one's byte-order mark.
  const auto is_name = [](const Json& cell, const std::string& name) {
    std::string_view text = cell.is_string() ? cell.get_ref<const std::string&>() : std::string_view("\n-");
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    return trim(text) == name;
  };
  return cells.size() > 1 && std::ranges::equal(cells, table_.columns, is_name);
}

std::vector<Json> GridBuilder::kept_cells(std::vector<Json> cells) const {
  if (!filter_) return cells;
  std::vector<Json> kept;
  kept.reserve(kept_.size());
  for (const std::size_t place : kept_) {
    if (place < cells.size()) kept.push_back(std::move(cells[place]));
  }
  return kept;
}

void GridBuilder::add(std::size_t line, std::vector<Json> cells, bool may_widen) {
  if (line < header_line_) {
    ++titles_;
    return;
  }
  for (Json& cell : cells) {
    auto* text = cell.get_ptr<std::string*>();
    if (text != nullptr && text->starts_with('\'') && needs_guard(*text)) text->erase(0, 1);
  }
  auto& columns = table_.columns;
  while (cells.size() > columns.size() && is_blank(cells.back())) cells.pop_back();
  if (line == header_line_) {
    for (const Json& cell : cells) columns.emplace_back(trim(cell_text(cell)));
    for (std::size_t place = 0; filter_ && place < columns.size(); ++place) {
      if (filter_(columns[place])) kept_.push_back(place);
    }
  } else if (cells.size() > columns.size() && !may_widen) {
    throw InputError("{}:{}: {} cells under a header of {}. Put quotes around text that holds the separator.",
                     table_.source, line, cells.size(), columns.size());
  } else if (repeats_header(cells)) {
    repeats_.push_back(line);
  } else {
    columns.resize(std::max(columns.size(), cells.size()));
    table_.records.push_back({line, kept_cells(std::move(cells))});
  }
  check_shape(table_.records.size(), filter_ ? kept_.size() : columns.size(), table_.source);
}

Table GridBuilder::finish(const Context& context, const Json& filler) && {
  if (filter_) {
    const std::vector<std::string> all = std::exchange(table_.columns, {});
    for (const std::size_t place : kept_) table_.columns.push_back(all[place]);
  }
  for (Table::Record& record : table_.records) record.cells.resize(table_.columns.size(), filler);
  if (titles_ > 0) {
    context.warn(fmt::format("{}:{}: took this as the header, and left out {} above it", table_.source, header_line_,
                             counted(titles_, "row")));
  }
  if (!repeats_.empty()) {
    context.warn(fmt::format("{}:{}: left out the header, which is repeated ({} in all)", table_.source,
                             repeats_.front(), counted(repeats_.size(), "row")));
  }
  return std::move(table_);
}

}  // namespace evenhand
