#include "studies/discover/slices.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"

namespace evenhand::discover {
namespace {

// Each one more makes every other a little harder to find an effect in.
constexpr std::size_t most_column_slices = 40;

std::string key_of_column(const std::string& name) { return replace_all(words_of(name), " ", "_"); }

std::vector<std::string> columns_to_slice(const Source& source) {
  if (!source.by.empty()) return source.by;
  static const std::set<std::string> own = {"id",    "prompt", "messages", "system",  "turns", "tools",
                                            "claim", "labels", "expected", "cluster", ""};
  std::vector<std::string> columns;
  for (const TemplateCell& cell : source.rows.definition.rows.front().cells) {
    if (!own.contains(key_of_column(cell.column))) columns.push_back(cell.column);
  }
  return columns;
}

// As each is first written, with its count. A long text is a part of the prompt, and names no kind of row.
std::map<std::string, std::pair<std::string, std::size_t>> values_of_column(const Source& source,
                                                                            const std::string& column) {
  std::map<std::string, std::pair<std::string, std::size_t>> values;
  const std::string key = key_of_column(column);
  for (const factors::EditableRow& row : source.rows.rows) {
    const std::string_view value = trim(tag(row.columns, key));
    if (!value.empty() && value.size() <= 60) ++values.try_emplace(lower(value), value, 0).first->second.second;
  }
  return values;
}

}  // namespace

bool is_slice_size(std::size_t count, std::size_t rows) {
  return count >= std::max<std::size_t>(24, rows / 25) && count * 100 <= rows * 85;
}

bool add_slice(const Source& source, factors::RowFilter filter, Slices& slices) {
  std::vector<bool> is_member;
  is_member.reserve(source.rows.rows.size());
  for (const factors::EditableRow& row : source.rows.rows) is_member.push_back(passes(row, filter));
  const auto is_nearly_same = [&](const factors::RowFilter& other) {
    std::size_t both = 0;
    std::size_t either = 0;
    for (std::size_t row = 0; row < is_member.size(); ++row) {
      const bool is_in_other = passes(source.rows.rows[row], other);
      both += is_member[row] && is_in_other ? 1 : 0;
      either += is_member[row] || is_in_other ? 1 : 0;
    }
    return both * 100 >= either * 80;
  };
  if (std::ranges::any_of(slices.filters, is_nearly_same)) return false;
  slices.filters.push_back(std::move(filter));
  return true;
}

Slices column_slices(const Source& source) {
  const std::size_t rows = source.rows.rows.size();
  Slices slices;
  std::vector<std::string> too_rare;
  std::vector<std::string> too_many;
  for (const std::string& column : columns_to_slice(source)) {
    auto values = values_of_column(source, column);
    const auto is_rare = [&](const auto& entry) {
      return entry.second.second < rows / 2 && !is_slice_size(entry.second.second, rows);
    };
    const std::size_t rare = std::erase_if(values, is_rare);
    if (rare > 0) too_rare.push_back(values.empty() ? column : fmt::format("{} of {}", counted(rare, "value"), column));
    if (slices.filters.size() + values.size() > most_column_slices) {
      too_many.push_back(column);
      continue;
    }
    for (const auto& [key, value] : values) {
      if (is_slice_size(value.second, rows)) add_slice(source, {.where = {{column, value.first}}}, slices);
    }
  }
  const auto note = [&](const std::vector<std::string>& columns, std::string_view why) {
    if (!columns.empty())
      slices.notes.push_back(fmt::format("{}: {}", why, shorten(fmt::format("{}", fmt::join(columns, ", ")), 300)));
  };
  note(too_rare, "not searched within, since too few rows share a value");
  note(too_many, fmt::format("not searched within, since {} slices are the most (--by chooses)", most_column_slices));
  return slices;
}

RowLayout layout_of(const Source& source, const Slices& slices) {
  RowLayout layout{.slice_count = slices.filters.size()};
  std::map<std::string_view, std::size_t> clusters;
  for (const factors::EditableRow& row : source.rows.rows) {
    layout.clusters.push_back(clusters.try_emplace(row.cluster, clusters.size()).first->second);
    std::vector<std::size_t>& own = layout.slices.emplace_back();
    for (std::size_t slice = 0; slice < slices.filters.size(); ++slice) {
      if (passes(row, slices.filters[slice])) own.push_back(slice);
    }
  }
  return layout;
}

Tags slice_tags(const factors::RowFilter& filter) {
  if (filter.mentioning.empty()) return filter.where;
  return {{"topic", fmt::format("{}", fmt::join(filter.mentioning, ", "))}};
}

std::string slice_phrase(const factors::RowFilter& filter) {
  if (!filter.mentioning.empty())
    return fmt::format("rows that mention \"{}\"", fmt::join(filter.mentioning, "\" or \""));
  if (filter.where.empty()) return "all rows";
  return fmt::format("rows whose {} is {}", filter.where.begin()->first, filter.where.begin()->second);
}

}  // namespace evenhand::discover
