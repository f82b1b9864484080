#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "explorer/row_index.hpp"
#include "explorer/verdict_index.hpp"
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

// One run, indexed, which threads may share. Of a finished run in a store it holds only the outline,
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
  // The first call reads every row whole, as does the first filter by a verdict.
  const VerdictIndex& verdicts() const;

  // These throw Refusal on a filter or a place that the run has no part for.
  ReplyPage replies(const RowFilter& filter, PageRange range, Audience audience) const;
  // Each matched set once. Of a large set, only the nearest partner is shown.
  PairPage pairs(const RowFilter& filter, const PartnerFilter& partners, PageRange range, Audience audience) const;
  ShownSet set_of(std::size_t place, Audience audience) const;
  std::vector<ShownRow> rows_at(std::span<const std::size_t> places, Audience audience) const;

  // Slow and large, for a large run.
  Run whole(Audience audience) const;
  // All that findings are made from: the figures, every row's outline, and the whole of each row that has no answer.
  // It is a list of one, as reports take it. Its record may be a visitor's, whatever the audience.
  std::shared_ptr<const std::vector<Run>> for_findings(Audience audience) const;

 private:
  BrowsedRun(const Store& store, const std::string& id);
  std::vector<Row> whole_rows(std::span<const std::size_t> places) const;
  std::vector<std::size_t> select(const RowFilter& filter, Audience audience) const;
  std::size_t nearest_partner(std::size_t place, const std::vector<std::size_t>& partners) const;

  // Unset if `run_` is whole.
  std::optional<std::filesystem::path> store_;
  // A list of one. In an outline, `for_findings` fills in replies and verdicts once, and nothing else reads those.
  std::shared_ptr<std::vector<Run>> held_;
  const Run& run_;
  RunInfo info_;
  mutable std::mutex filling_in_;
  mutable bool is_filled_in_ = false;
  SuiteRegistry suites_;
  RowIndex index_;
  mutable std::timed_mutex reading_verdicts_;
  mutable std::optional<VerdictIndex> verdicts_;
};

// A list in braces would copy them.
template <typename... Runs>
std::vector<Run> listed(Runs... runs) {
  std::vector<Run> list;
  (list.push_back(std::move(runs)), ...);
  return list;
}

}  // namespace evenhand::explorer
