#include "run/saving.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "analysis/scoring.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"

namespace evenhand {
namespace {

// Held only while a run is stored, so that labelling never waits for a model or a judge.
FileLock lock_on_run(const Context& context, const Store& store, const std::string& id) {
  return {context, store.folder() / "locks" / fingerprint({"run", id}),
          "Waiting for another process that is storing this run."};
}

// Each labelled row, beside the run's row that has the same reply to the same item, if there is one.
std::vector<std::pair<const Row*, Row*>> same_replies(std::span<const Row> labelled, Run& run) {
  const auto identity_of = [](const Row& row) {
    return std::tuple<std::string_view, std::string_view, std::size_t>(row.item->suite, row.item->id, row.sample);
  };
  std::map<std::tuple<std::string_view, std::string_view, std::size_t>, const Row*> sources;
  for (const Row& row : labelled) {
    if (!row.labels.empty()) sources[identity_of(row)] = &row;
  }
  std::vector<std::pair<const Row*, Row*>> pairs;
  for (Row& row : run.rows) {
    const auto source = sources.find(identity_of(row));
    if (source == sources.end()) continue;
    // A row whose reply had not come when it was read finds it later by its key.
    if (source->second->reply.text == row.reply.text || source->second->cache_key == row.cache_key)
      pairs.emplace_back(source->second, &row);
  }
  return pairs;
}

// Returns whether any label changed.
bool copy_labels(const std::vector<std::pair<const Row*, Row*>>& pairs) {
  bool has_changed = false;
  for (const auto& [source, row] : pairs) {
    for (const auto& [question, label] : source->labels)
      has_changed = std::exchange(row->labels[question], label) != label || has_changed;
  }
  return has_changed;
}

// An audit that is repeated from the cache is a new run of the same replies.
bool inherit_from_same_audit(Run& run, const Store& store, const std::vector<RunInfo>& stored) {
  const auto newest_first = stored | std::views::reverse;
  const auto last = std::ranges::find_if(newest_first, [&](const RunInfo& other) {
    return !other.plan.empty() && other.plan == run.info.plan && other.name == run.info.name && other.id != run.info.id;
  });
  return last != newest_first.end() && inherit_labels(run, store.labelled_rows(last->id));
}

}  // namespace

bool inherit_labels(Run& run, std::span<const Row> labelled) {
  const auto pairs = same_replies(labelled, run);
  return std::ssize(pairs) == std::ranges::count_if(labelled, [](const Row& row) { return !row.labels.empty(); }) &&
         copy_labels(pairs);
}

void save_begun_run(const Context& context, Store& store, const Run& run) {
  const FileLock lock = lock_on_run(context, store, run.info.id);
  if (run.info.resumed && !store.labelled_rows(run.info.id).empty()) {
    store.save_info(run.info);
  } else {
    store.save_run(run);
  }
}

void save_scored_run(const Context& context, Store& store, Run& run) {
  const FileLock lock = lock_on_run(context, store, run.info.id);
  const std::vector<RunInfo> stored = store.runs();
  const auto same = std::ranges::find(stored, run.info.id, &RunInfo::id);
  if (same != stored.end() && same->shards.merged.size() > run.info.shards.merged.size() && run.info.shards.count > 0)
    throw Stopped("more shards were merged into the run {} meanwhile. Repeat the command.", run.info.id);
  const std::vector<Row> labelled = store.labelled_rows(run.info.id);
  const bool has_own = std::ranges::any_of(run.rows, [](const Row& row) { return !row.labels.empty(); });
  const bool has_changed = labelled.empty() ? !has_own && inherit_from_same_audit(run, store, stored)
                                            : copy_labels(same_replies(labelled, run));
  if (has_changed) score_run(run);
  store.save_run(run);
}

Run change_labels(const Context& context, Store& store, const std::string& id,
                  const std::function<void(Run&)>& change) {
  const FileLock lock = lock_on_run(context, store, id);
  Run run = store.load_run(id);
  change(run);
  score_run(run);
  store.save_run(run);
  return run;
}

}  // namespace evenhand
