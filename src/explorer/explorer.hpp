#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "base/json.hpp"
#include "explorer/browsed_run.hpp"
#include "explorer/label_queue.hpp"

namespace evenhand::explorer {

struct ExplorerOptions {
  std::filesystem::path store;
  // The ids of the stored runs to offer. If this and `files` are empty, all, with those that are stored later.
  std::vector<std::string> ids;
  // Whole runs from exports. One whose id is taken gets another.
  std::vector<Run> files;
  // Of the order in which replies are labelled.
  std::uint64_t seed = 0;
};

// Two runs, compared.
struct RunComparison {
  std::shared_ptr<const BrowsedRun> before;
  std::shared_ptr<const BrowsedRun> after;
  // As `compare --json` has it, less the changed items.
  Json summary;
  // Their places in the two runs.
  std::vector<std::pair<std::size_t, std::size_t>> changed;
};

// The runs that a person can browse. It keeps the latest few indexed, and reads one again when another process changes
// it. Any thread may call. A run is named by its id alone, and an unknown one throws Refusal.
class Explorer {
 public:
  Explorer(Context context, ExplorerOptions options);

  // Oldest first.
  std::vector<RunInfo> runs(Audience audience) const;
  // Throws unless the run is on offer.
  void check_offered(const std::string& id) const;
  std::shared_ptr<const BrowsedRun> run(const std::string& id);
  // As `report --json` has it.
  Json findings(const std::string& id, Audience audience);
  std::string report(const std::string& id, Audience audience);
  std::shared_ptr<const RunComparison> compare(const std::string& before, const std::string& after, Audience audience);

  // Throws Refusal for an unfinished run, whose replies are not yet all there to be sampled.
  std::shared_ptr<LabelQueue> labels(const std::string& id);
  // False for an export, which is never changed.
  bool is_stored(const std::string& id) const { return !files_.contains(id); }
  // Does what `judge correct` does with the queue's sheet.
  void apply_labels(const std::string& id);

 private:
  using Clock = std::chrono::steady_clock;
  template <typename T>
  using ByAudience = std::array<std::shared_ptr<const T>, 2>;

  // A run, with what has been made of it so far. `mutex_` guards the pointers.
  struct Opened {
    std::string id;
    // The store's state of it, and when it was read.
    std::string state;
    Clock::time_point time;
    std::shared_ptr<const BrowsedRun> run;
    ByAudience<Json> findings;
    ByAudience<std::string> report;
    // With the baseline that was last asked for.
    ByAudience<RunComparison> comparison;
    std::shared_ptr<LabelQueue> labels;
  };

  // Empty for an export.
  std::string state_of(const std::string& id) const;
  std::shared_ptr<Opened> find_opened(const std::string& id, const std::string& state);
  std::shared_ptr<Opened> open(const std::string& id);
  // What `slot` holds, if `is_fresh` of it, or else what `make` gives, which it then holds.
  template <typename T>
  std::shared_ptr<T> kept(std::shared_ptr<T>& slot, std::timed_mutex& turn, const auto& make, const auto& is_fresh);

  Context context_;
  std::filesystem::path store_;
  std::vector<std::string> ids_;
  bool offers_all_;
  std::uint64_t seed_;
  std::map<std::string, std::shared_ptr<Opened>> files_;

  std::mutex mutex_;
  // Latest first.
  std::list<std::shared_ptr<Opened>> opened_;
  // Each kind of work takes much memory on a large run, so one request does it at a time. They are apart, so that a
  // slow report holds up no list of replies.
  std::timed_mutex indexing_;
  std::timed_mutex finding_;
  std::timed_mutex reading_whole_;
};

}  // namespace evenhand::explorer
