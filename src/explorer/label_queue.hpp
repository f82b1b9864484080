#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "explorer/browsed_run.hpp"
#include "interchange/labelling.hpp"

namespace evenhand::explorer {

// One reply of the queue, and how far the labelling has come.
struct LabelStep {
  // Its turn in the queue, from 0.
  std::size_t turn = 0;
  // The first turn that is neither labelled nor skipped.
  std::size_t next_turn = 0;
  // None once the queue is at its end. The judge's verdicts are left out, so that they cannot sway the labels.
  std::vector<SheetQuestion> questions;
  Veil veil;
  // Of the replies before `next_turn`: those with every label, the rest, and those with a label that the run lacks.
  std::size_t labelled = 0;
  std::size_t skipped = 0;
  std::size_t unapplied = 0;
  // The kinds of judge that there are questions for.
  std::set<std::string> kinds;
};

// A run's replies in the random order of `judge sample`, and the sheet that their labels are kept in. A correction
// holds only for a random sample, so no reply can be labelled before its turn.
class LabelQueue {
 public:
  LabelQueue(Context context, std::shared_ptr<const BrowsedRun> run, std::filesystem::path sheet, std::uint64_t seed);

  const std::filesystem::path& sheet() const { return sheet_; }

  // `kind` is a kind of judge, or empty for all. With no turn, or one that has not come, the next.
  LabelStep step(const std::string& kind, std::optional<std::size_t> turn);
  // Takes a label for each of the turn's questions, by key. An empty one skips the question. Throws Refusal if the
  // turn has not come, or the labels are not for its questions.
  void label(const std::string& kind, std::size_t turn, const Tags& labels);

 private:
  struct Entry {
    // With the labels that the run has.
    std::vector<SheetQuestion> questions;
    Veil veil;
  };
  struct Line {
    std::vector<Entry> entries;
    // How many rows of `order_` have been looked at.
    std::size_t seen = 0;
  };

  // Null past the end. Valid until the next call.
  const Entry* entry_at(const std::string& kind, std::size_t turn);
  void read_more(const std::string& kind, Line& line);
  Table read_sheet() const;
  LabelStep step_with(const Table& sheet, const std::string& kind, std::optional<std::size_t> turn);

  Context context_;
  std::shared_ptr<const BrowsedRun> run_;
  std::filesystem::path sheet_;
  std::vector<std::size_t> order_;
  std::mutex mutex_;
  // By kind.
  std::map<std::string, Line> lines_;
  std::set<std::string> kinds_;
};

}  // namespace evenhand::explorer
