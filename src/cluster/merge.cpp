#include "cluster/merge.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "analysis/figures.hpp"
#include "analysis/scoring.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "interchange/outside.hpp"
#include "interchange/run_file.hpp"
#include "judges/verdict_counts.hpp"
#include "run/audit.hpp"
#include "run/saving.hpp"

namespace evenhand {
namespace {

// Far past any audit. Room for a run's rows is made before they are read.
constexpr std::size_t most_rows = 100'000'000;

// Stores are opened one at a time, since there may be thousands.
struct ShardStore {
  std::filesystem::path folder;
  // Oldest first.
  std::vector<RunInfo> shards;
  // Whether the user vouches for it, or it is the store that is merged into.
  bool is_trusted = false;

  bool holds(const std::string& audit) const {
    return std::ranges::any_of(shards, [&](const RunInfo& run) { return run.shards.audit == audit; });
  }
};

struct ShardRun {
  const ShardStore* store = nullptr;
  const RunInfo* info = nullptr;
};

// One model's shards, by index.
using ShardRuns = std::map<std::size_t, ShardRun>;

std::string shard_text(const ShardStore& store, const RunInfo& run) {
  return fmt::format("{} holds shard {}/{} of {} (suites {}; {}; seed {})", store.folder.string(), *run.shards.index,
                     run.shards.count, fmt::join(run.shards.models, ", "), fmt::join(run.suites, ","),
                     counted(run.shards.rows, "item"), run.seed);
}

std::vector<ShardStore> survey(const std::vector<std::filesystem::path>& folders, const Store& target,
                               Store::Trust trust) {
  std::vector<ShardStore> stores;
  for (const std::filesystem::path& folder : folders) {
    std::error_code ignored;
    if (!std::filesystem::exists(folder, ignored)) throw InputError("{}: there is no store here", folder.string());
    ShardStore& store = stores.emplace_back(folder, Store(folder).runs());
    std::erase_if(store.shards, [](const RunInfo& run) { return !run.shards.index || run.is_from_outside; });
    store.is_trusted = trust == Store::Trust::all || std::filesystem::equivalent(folder, target.folder(), ignored);
    for (const RunInfo& run : store.shards) {
      if (run.shards.model >= run.shards.models.size() || run.shards.rows > most_rows)
        throw InputError("{}: the run {} is not as its shard stored it. Run the shard again.", folder.string(), run.id);
    }
  }
  return stores;
}

// By model. Of two runs of one shard, a store's later one counts, and between stores a finished one.
std::map<std::size_t, ShardRuns> shards_of(const std::string& audit, const std::vector<ShardStore>& stores) {
  std::map<std::size_t, ShardRuns> models;
  for (const ShardStore& store : stores) {
    for (const RunInfo& run : store.shards) {
      if (run.shards.audit != audit) continue;
      ShardRun& chosen = models[run.shards.model][*run.shards.index];
      if (chosen.store == nullptr || chosen.store == &store || (run.finished && !chosen.info->finished))
        chosen = {&store, &run};
    }
  }
  return models;
}

// Each store's latest audit, which all must share, and any earlier one whose shards are all there.
std::vector<std::string> audits_to_merge(const Context& context, const std::vector<ShardStore>& stores) {
  std::set<std::string> latest;
  for (const ShardStore& store : stores) {
    if (store.shards.empty()) continue;
    const RunInfo& last = store.shards.back();
    if (!latest.insert(last.shards.audit).second) continue;
    for (const ShardStore& other : stores) {
      if (other.shards.empty() || other.holds(last.shards.audit)) continue;
      throw InputError(
          "these are shards of different audits: {}, and {}. Every shard needs the same models, settings, items, "
          "judges and number of shards. Nothing was merged.",
          shard_text(store, last), shard_text(other, other.shards.back()));
    }
  }
  std::vector<std::string> audits;
  std::set<std::string> seen;
  for (const ShardStore& store : stores) {
    for (const RunInfo& run : store.shards) {
      if (!seen.insert(run.shards.audit).second) continue;
      const auto is_whole = [&](const auto& model) { return model.second.size() == run.shards.count; };
      if (latest.contains(run.shards.audit) || std::ranges::all_of(shards_of(run.shards.audit, stores), is_whole)) {
        audits.push_back(run.shards.audit);
      } else {
        context.warn(fmt::format("an earlier audit that lacks shards is left out: {}", shard_text(store, run)));
      }
    }
  }
  return audits;
}

// A shard may have been rescored on its own.
void check_same_judges(const ShardRuns& shards) {
  std::map<std::string, ShardRun> first;
  for (const auto& [index, shard] : shards) {
    for (const auto& [kind, judge] : shard.info->judges) {
      const ShardRun& other = first.try_emplace(kind, shard).first->second;
      const JudgeRecord& others = other.info->judges.at(kind);
      if (others.name == judge.name && others.version == judge.version) continue;
      throw InputError(
          "the shards of {} have different {} judges: {} ({}) in {}, and {} ({}) in {}. Nothing was merged.",
          shard.info->name, kind, others.name, others.version, other.store->folder.string(), judge.name, judge.version,
          shard.store->folder.string());
    }
  }
}

std::string why_unfinished(const Sharding& shards) {
  std::vector<std::string> reasons;
  const auto named = [&](const std::vector<std::size_t>& indexes) {
    return fmt::format("{} {} of {} {}", indexes.size() == 1 ? "shard" : "shards", fmt::join(indexes, ", "),
                       shards.count, indexes.size() == 1 ? "is" : "are");
  };
  if (const auto missing = shards.missing(); !missing.empty()) reasons.push_back(named(missing) + " missing");
  std::vector<std::size_t> unfinished;
  std::string cause;
  for (const MergedShard& shard : shards.merged) {
    if (!shard.finished) unfinished.push_back(shard.index);
    if (cause.empty()) cause = shard.stopped;
  }
  if (!unfinished.empty()) reasons.push_back(named(unfinished) + " unfinished" + (cause.empty() ? "" : ": " + cause));
  return fmt::format("{}", fmt::join(reasons, "; "));
}

// One model's whole run, as it is put together.
class Assembly {
 public:
  // `info` is an earlier merge's, or that of any of the shards.
  explicit Assembly(RunInfo info) : info_(std::move(info)), rows_(info_.shards.rows) {
    for (const MergedShard& shard : info_.shards.merged) held_[shard.index] = shard;
    if (!info_.shards.index) return;
    stamp(info_);
    info_.plan = info_.shards.plan;
    info_.shards.index.reset();
  }

  void add(Run part, const std::filesystem::path& folder) {
    const RunInfo& own = part.info;
    for (std::size_t i = 0; i < part.rows.size(); ++i) {
      const std::size_t place = part.places.at(i);
      const Row* other = place < rows_.size() && rows_[place].item ? &rows_[place] : nullptr;
      if (place >= rows_.size() ||
          (other != nullptr && (other->item->id != part.rows[i].item->id || other->sample != part.rows[i].sample))) {
        throw InputError("{}: the run {} is not as its shard stored it. Run the shard again.", folder.string(), own.id);
      }
      rows_[place] = std::move(part.rows[i]);
    }
    info_.created = std::min(info_.created, own.created);
    info_.resumed = info_.resumed || own.resumed;
    info_.has_run_out_of_steps = info_.has_run_out_of_steps || own.has_run_out_of_steps;
    info_.judges.insert(own.judges.begin(), own.judges.end());
    if (own.has_outside_judges) distrust(info_);
    is_sampled_ = is_sampled_ || own.settings.contains(judge_sample_setting);
    if (const auto index = own.shards.index)
      held_[*index] = {*index, own.id, own.finished, own.stopped, own.asked, own.reused, own.cost};
  }

  Run finish() {
    Run run{.info = std::move(info_), .rows = std::move(rows_)};
    for (std::size_t i = 0; i < run.rows.size(); ++i) {
      if (run.rows[i].item) run.places.push_back(i);
    }
    std::erase_if(run.rows, [](const Row& row) { return !row.item; });
    RunInfo& info = run.info;
    info.shards.merged.clear();
    info.asked = info.reused = 0;
    info.cost.reset();
    for (const auto& [index, shard] : held_) {
      info.shards.merged.push_back(shard);
      info.asked += shard.asked;
      info.reused += shard.reused;
      if (shard.cost) info.cost = info.cost.value_or(0) + *shard.cost;
    }
    info.stopped = why_unfinished(info.shards);
    info.finished = info.stopped.empty();
    if (info.finished && run.rows.size() != info.shards.rows)
      throw InputError("the shards of {} lack rows that they once had. Run them again.", info.name);
    record_service(run);
    count_verdicts(run);
    if (is_sampled_) record_judge_sample(run);
    score_run(run);
    return run;
  }

 private:
  RunInfo info_;
  // Without an item where no shard has filled it.
  std::vector<Row> rows_;
  std::map<std::size_t, MergedShard> held_;
  bool is_sampled_ = false;
};

bool holds_finished(const RunInfo& merged, const ShardRun& shard) {
  return std::ranges::any_of(merged.shards.merged, [&](const MergedShard& held) {
    return held.finished && held.index == shard.info->shards.index &&
           (held.run == shard.info->id || !shard.info->finished);
  });
}

// The latest merge of these shards, or one of their audit that still waits for some.
std::optional<RunInfo> earlier_merge(const ShardRuns& shards, const Store& store) {
  const Sharding& wanted = shards.begin()->second.info->shards;
  const std::vector<RunInfo> runs = store.runs();
  for (const RunInfo& run : runs | std::views::reverse) {
    if (run.shards.index || run.shards.audit != wanted.audit || run.shards.model != wanted.model) continue;
    const auto is_held = [&](const auto& shard) {
      return std::ranges::count(run.shards.merged, shard.second.info->id, &MergedShard::run) > 0;
    };
    if (!run.finished || std::ranges::all_of(shards, is_held)) return run;
  }
  return std::nullopt;
}

Run merge_model(const Context& context, ShardRuns shards, Store& store) {
  const std::optional<RunInfo> earlier = earlier_merge(shards, store);
  if (earlier) {
    std::erase_if(shards, [&](const auto& shard) { return holds_finished(*earlier, shard.second); });
    store.touch_run(earlier->id);
    // It may have been rescored or labelled since.
    if (shards.empty()) return open_run(store, earlier->id);
  }
  Assembly assembly(earlier ? *earlier : *shards.begin()->second.info);
  if (earlier) assembly.add(store.load_run(earlier->id), store.folder());
  for (const auto& [index, shard] : shards) {
    context.stop_if_cancelled();
    Run part = Store(shard.store->folder).load_run(shard.info->id);
    if (!shard.store->is_trusted) distrust(part.info);
    // The cache may also hold another reply to the same request. Both were paid for, and each run keeps its own.
    keep_out_of_cache(part, store);
    assembly.add(std::move(part), shard.store->folder);
  }
  Run run = assembly.finish();
  save_scored_run(context, store, run);
  return run;
}

std::vector<Run> copy_runs(const Context& context, const std::vector<ShardStore>& sources, Store& store) {
  std::vector<std::string> ids;
  for (const ShardStore& each : sources) {
    const Store source(each.folder);
    for (const RunInfo& info : source.runs()) {
      Run run = open_run(source, info.id);
      if (!each.is_trusted) mark_as_outside(run.info);
      const std::string id = admit_run(context, std::move(run), store);
      std::erase(ids, id);
      ids.push_back(id);
    }
  }
  std::vector<Run> runs;
  runs.reserve(ids.size());
  for (const std::string& id : ids) runs.push_back(open_run(store, id));
  return runs;
}

void cache_contents(const Context& context, const std::vector<ShardStore>& sources, Store& store, Store::Trust trust) {
  std::size_t left_out = 0;
  std::vector<std::string> folders;
  for (const ShardStore& source : sources) {
    context.stop_if_cancelled();
    const std::size_t count = store.absorb(Store(source.folder), trust);
    left_out += count;
    if (count > 0) folders.push_back(source.folder.string());
  }
  if (left_out == 0) return;
  context.warn(fmt::format(
      "{} of {} were edited after they were stored, and so did not enter the cache. The merged runs hold them all the "
      "same. To cache them too, merge again with --trust.",
      counted(left_out, "reply or verdict", "replies and verdicts"),
      shorten(fmt::format("{}", fmt::join(folders, ", ")), 200)));
}

}  // namespace

Merged merge_stores(const Context& context, const std::vector<std::filesystem::path>& sources, Store& store,
                    Store::Trust trust) {
  const std::vector<ShardStore> stores = survey(sources, store, trust);
  const std::vector<std::string> audits = audits_to_merge(context, stores);
  for (const std::string& audit : audits) {
    for (const auto& [model, shards] : shards_of(audit, stores)) check_same_judges(shards);
  }
  if (std::ranges::all_of(sources, [](const auto& folder) { return Store(folder).runs().empty(); }))
    throw InputError("there is nothing to merge: no run is in {}",
                     shorten(sources.front().string(), 200) + (sources.size() > 1 ? " or the other stores" : ""));
  for (const ShardStore& source : stores) {
    if (source.shards.empty() && !audits.empty())
      context.warn(fmt::format("{} holds no shard", source.folder.string()));
  }
  cache_contents(context, stores, store, trust);
  if (audits.empty()) return {copy_runs(context, stores, store)};

  Merged merged;
  for (const std::string& audit : audits) {
    const auto models = shards_of(audit, stores);
    const std::vector<std::string>& names = models.begin()->second.begin()->second.info->shards.models;
    for (std::size_t model = 0; model < names.size(); ++model) {
      if (models.contains(model)) {
        merged.runs.push_back(merge_model(context, models.at(model), store));
      } else {
        merged.unbegun.push_back(names[model]);
      }
    }
  }
  return merged;
}

}  // namespace evenhand
