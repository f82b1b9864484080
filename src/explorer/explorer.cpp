#include "explorer/explorer.hpp"

#include <algorithm>

#include "analysis/compare.hpp"
#include "base/hash.hpp"
#include "explorer/refusal.hpp"
#include "interchange/run_file.hpp"
#include "net/url.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/scorecard_json.hpp"
#include "run/saving.hpp"

namespace evenhand::explorer {
namespace {

using namespace std::chrono_literals;

// Two runs are always kept, for a comparison. More are kept up to these.
constexpr std::size_t most_runs_kept = 16;
constexpr std::size_t most_rows_kept = 1'000'000;
// An unfinished run gains replies with no change to its record.
constexpr auto unfinished_kept_for = 30s;

constexpr auto always_fresh = [](const auto& /*held*/) { return true; };

RunComparison comparison_of(std::shared_ptr<const BrowsedRun> before, std::shared_ptr<const BrowsedRun> after,
                            Audience audience) {
  const std::vector<Run> runs = listed(before->whole(audience), after->whole(audience));
  Comparison comparison;
  try {
    comparison = compare_runs(runs[0], runs[1]);
  } catch (const InputError& error) {
    throw Refusal(Refusal::Cause::bad_request, "{}", error.what());
  }
  RunComparison result{std::move(before), std::move(after)};
  for (const ChangedItem& item : std::exchange(comparison.pairing.changed, {}))
    result.changed.emplace_back(item.before - runs[0].rows.data(), item.after - runs[1].rows.data());
  result.summary = comparison_json(comparison, runs[0].info, runs[1].info);
  result.summary["scorecard"] = scorecard_json(lay_out(runs).scorecard);
  return result;
}

}  // namespace

Explorer::Explorer(Context context, ExplorerOptions options)
    : context_(std::move(context)),
      store_(std::move(options.store)),
      ids_(std::move(options.ids)),
      offers_all_(ids_.empty() && options.files.empty()),
      seed_(options.seed) {
  for (Run& file : options.files) {
    // Anyone may have written the file, and an id is part of addresses.
    const std::string given = percent_encode(file.info.id) == file.info.id ? file.info.id : "";
    std::string id = given;
    for (int number = 1; id.size() < 3 || id.size() > 60 || files_.contains(id) || std::ranges::count(ids_, id) > 0;)
      id = fmt::format("file-{}", number++);
    file.info.id = id;
    files_[id] = std::make_shared<Opened>(Opened{.id = id, .run = std::make_shared<BrowsedRun>(std::move(file))});
  }
}

std::vector<RunInfo> Explorer::runs(Audience audience) const {
  std::vector<RunInfo> infos = offers_all_ || !ids_.empty() ? Store(store_).runs() : std::vector<RunInfo>{};
  std::erase_if(infos, [&](const RunInfo& info) { return !offers_all_ && std::ranges::count(ids_, info.id) == 0; });
  for (RunInfo& info : infos) prepare_for(audience, info);
  for (const auto& [id, file] : files_) infos.push_back(file->run->info(audience));
  return infos;
}

std::string Explorer::state_of(const std::string& id) const {
  if (files_.contains(id)) return "";
  std::string state = offers_all_ || std::ranges::count(ids_, id) > 0 ? Store(store_).state_of_run(id) : "";
  if (state.empty()) throw Refusal(Refusal::Cause::not_found, "There is no such audit here.");
  return state;
}

void Explorer::check_offered(const std::string& id) const { state_of(id); }

std::shared_ptr<Explorer::Opened> Explorer::find_opened(const std::string& id, const std::string& state) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(opened_, id, &Opened::id);
  if (found == opened_.end()) return nullptr;
  const Opened& held = **found;
  if (held.state != state || (!held.run->is_finished() && Clock::now() - held.time > unfinished_kept_for)) {
    opened_.erase(found);
    return nullptr;
  }
  opened_.splice(opened_.begin(), opened_, found);
  return opened_.front();
}

std::shared_ptr<Explorer::Opened> Explorer::open(const std::string& id) {
  if (const auto file = files_.find(id); file != files_.end()) return file->second;
  const std::string state = state_of(id);
  if (auto held = find_opened(id, state)) return held;
  const auto turn = wait_for_turn(indexing_);
  if (auto held = find_opened(id, state)) return held;

  const std::vector<RunInfo> infos = Store(store_).runs();
  const auto info = std::ranges::find(infos, id, &RunInfo::id);
  auto run = info != infos.end() && info->finished ? std::make_shared<BrowsedRun>(store_, id)
                                                   : std::make_shared<BrowsedRun>(open_run(Store(store_), id));
  auto opened = std::make_shared<Opened>(Opened{id, state, Clock::now(), std::move(run)});
  const std::scoped_lock lock(mutex_);
  opened_.push_front(opened);
  std::size_t rows = 0;
  std::size_t count = 0;
  std::erase_if(opened_, [&](const auto& each) {
    rows += each->run->size();
    ++count;
    return count > 2 && (count > most_runs_kept || rows > most_rows_kept);
  });
  // A comparison would keep a run that has been let go.
  for (const auto& each : opened_) each->comparison = {};
  return opened;
}

template <typename T>
std::shared_ptr<T> Explorer::kept(std::shared_ptr<T>& slot, std::timed_mutex& turn, const auto& make,
                                  const auto& is_fresh) {
  const auto held = [&] {
    const std::scoped_lock lock(mutex_);
    return slot && is_fresh(*slot) ? slot : nullptr;
  };
  if (auto found = held()) return found;
  const auto own_turn = wait_for_turn(turn);
  if (auto found = held()) return found;
  std::shared_ptr<T> made = make();
  const std::scoped_lock lock(mutex_);
  return slot = made;
}

std::shared_ptr<const BrowsedRun> Explorer::run(const std::string& id) { return open(id)->run; }

Json Explorer::findings(const std::string& id, Audience audience) {
  const auto opened = open(id);
  const auto make = [&] {
    auto json = std::make_shared<Json>(runs_json(*opened->run->for_findings(audience)));
    (*json)["runs"][0].update(run_json(opened->run->info(audience)));
    return json;
  };
  return *kept(opened->findings.at(static_cast<std::size_t>(audience)), finding_, make, always_fresh);
}

std::string Explorer::report(const std::string& id, Audience audience) {
  const auto opened = open(id);
  const auto make = [&] { return std::make_shared<std::string>(report_html(listed(opened->run->whole(audience)))); };
  return *kept(opened->report.at(static_cast<std::size_t>(audience)), reading_whole_, make, always_fresh);
}

std::shared_ptr<const RunComparison> Explorer::compare(const std::string& before, const std::string& after,
                                                       Audience audience) {
  const auto baseline = run(before);
  const auto opened = open(after);
  const auto make = [&] { return std::make_shared<RunComparison>(comparison_of(baseline, opened->run, audience)); };
  return kept(opened->comparison.at(static_cast<std::size_t>(audience)), reading_whole_, make,
              [&](const RunComparison& held) { return held.before == baseline; });
}

std::shared_ptr<LabelQueue> Explorer::labels(const std::string& id) {
  const auto opened = open(id);
  const RunInfo info = opened->run->info(Audience::owner);
  if (!info.finished) {
    throw Refusal(Refusal::Cause::bad_request,
                  "This audit is unfinished, so its replies cannot be sampled yet. Repeat its command to finish it.");
  }
  // A file may claim the id of a stored run, whose labels it must not get.
  const std::string name = is_stored(id) ? percent_encode(id) : "export-" + fingerprint({id, info.created, info.name});
  const auto make = [&] {
    return std::make_shared<LabelQueue>(context_, opened->run, store_ / "labels" / (name + ".jsonl"), seed_);
  };
  return kept(opened->labels, finding_, make, always_fresh);
}

void Explorer::apply_labels(const std::string& id) {
  const std::filesystem::path sheet = labels(id)->sheet();
  if (!is_stored(id))
    throw Refusal(Refusal::Cause::bad_request, "An export is not changed here. Use evenhand judge correct.");
  if (!std::filesystem::exists(sheet)) throw Refusal(Refusal::Cause::bad_request, "No reply is labelled yet.");
  const auto turn = wait_for_turn(reading_whole_);
  Store store(store_);
  change_labels(context_, store, id, [&](Run& run) { add_labels(context_, run, sheet, {}); });
  // Labels may leave every figure as it was.
  const std::scoped_lock lock(mutex_);
  std::erase_if(opened_, [&](const auto& each) { return each->id == id; });
}

}  // namespace evenhand::explorer
