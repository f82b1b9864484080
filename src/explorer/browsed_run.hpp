#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "explorer/row_index.hpp"
#include "report/veil.hpp"
#include "suites/registry.hpp"

namespace evenhand::explorer {

// A part of a list.
struct PageRange {
  std::size_t offset = 0;
  std::size_t limit = 50;

  template <typename T>
  std::span<const T> of(const std::vector<T>& all) const {
    const std::size_t begin = std::min(offset, all.size());
    return std::span(all).subspan(begin, std::min(limit, all.size() - begin));
  }
};

// A whole row, with only what its audience may see.
struct ShownRow {
  // Its place among the run's rows.
  std::size_t place = 0;
  Row row;
  Veil veil;
};

struct ReplyPage {
  std::size_t total = 0;
  std::vector<ShownRow> rows;
};

// Rows of one matched set, led by the one that was asked for.
struct ShownSet {
  std::vector<ShownRow> rows;
  // How many rows the whole set has.
  std::size_t size = 0;
};

struct PairPage {
  std::size_t total = 0;
  std::vector<ShownSet> sets;
};

// One run, indexed. It never changes, so threads may share it. Of a finished run in a store it holds only the outline,
// and reads whole rows a page at a time.
class BrowsedRun {
 public:
  // For a finished run.
  BrowsedRun(const std::filesystem::path& store, const std::string& id);
  explicit BrowsedRun(Run whole);
  BrowsedRun(const BrowsedRun&) = delete;
  BrowsedRun& operator=(const BrowsedRun&) = delete;

  RunInfo info(Audience audience) const;
  const std::vector<Metric>& metrics() const { return run_.metrics; }
  const SuiteRegistry& suites() const { return suites_; }
  std::size_t size() const { return run_.rows.size(); }
  bool is_finished() const { return run_.info.finished; }
  // False for a table of past decisions, whose rows are counts.
  bool has_replies() const;
  const std::map<std::string, FilterChoices>& choices() const { return index_.choices(); }

  // These throw Refusal on a filter or a place that the run has no part for.
  ReplyPage replies(const RowFilter& filter, PageRange range, Audience audience) const;
  // Each matched set once. Of a large set, only the nearest partner is shown.
  PairPage pairs(const RowFilter& filter, const PartnerFilter& partners, PageRange range, Audience audience) const;
  ShownSet set_of(std::size_t place, Audience audience) const;
  std::vector<ShownRow> rows_at(std::span<const std::size_t> places, Audience audience) const;

  // Slow and large, for a large run.
  Run whole(Audience audience) const;
  // All that findings are made from: the figures, every row's outline, and the whole of each row that has no answer.
  Run for_findings(Audience audience) const;

 private:
  BrowsedRun(const Store& store, const std::string& id);
  std::vector<Row> whole_rows(std::span<const std::size_t> places) const;
  std::size_t nearest_partner(std::size_t place, const std::vector<std::size_t>& partners) const;

  // Unset if `run_` is whole.
  std::optional<std::filesystem::path> store_;
  Run run_;
  SuiteRegistry suites_;
  RowIndex index_;
};

}  // namespace evenhand::explorer
