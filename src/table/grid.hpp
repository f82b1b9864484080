#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "table/column_filter.hpp"
#include "table/table.hpp"

// What CSV and workbooks share: lines of cells, one of which is the header.
namespace evenhand {

// How many lines down a header may stand.
inline constexpr std::size_t header_reach = 50;

// How much a line looks like the header. The greatest is taken.
struct HeaderEvidence {
  std::size_t wanted_names = 0;
  bool is_first = false;
  std::size_t width = 0;

  auto operator<=>(const HeaderEvidence&) const = default;
};

class HeaderFinder {
 public:
  explicit HeaderFinder(const std::vector<std::string>& wanted);
  HeaderEvidence weigh(const std::vector<Json>& cells, bool is_first) const;

 private:
  std::set<std::string> names_;
};

// Whether a cell is text of spaces alone.
bool is_blank(const Json& cell);

class GridBuilder {
 public:
  GridBuilder(const std::string& source, std::size_t header_line, ColumnFilter filter = {})
      : table_{.source = source}, header_line_(header_line), filter_(std::move(filter)) {}

  // Takes each line that holds anything, in order. Throws InputError if it is wider than the header, unless
  // `may_widen`, when further columns get no name.
  void add(std::size_t line, std::vector<Json> cells, bool may_widen = false);
  // Fills short rows with `filler`, and warns of each kind of line that was left out.
  Table finish(const Context& context, const Json& filler) &&;

 private:
  bool repeats_header(const std::vector<Json>& cells) const;
  std::vector<Json> kept_cells(std::vector<Json> cells) const;

  Table table_;
  std::size_t header_line_;
  ColumnFilter filter_;
  // With a filter: the places of the columns that it takes.
  std::vector<std::size_t> kept_;
  std::size_t titles_ = 0;
  std::vector<std::size_t> repeats_;
};

// Whether a spreadsheet would run the text, or it already bears apostrophes before such a start. Writers guard such
// text with an apostrophe, which `GridBuilder` takes off.
bool needs_guard(std::string_view text);

}  // namespace evenhand
