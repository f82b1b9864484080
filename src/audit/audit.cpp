#include "audit/audit.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <ranges>
#include <set>

#include "audit/scoring.hpp"
#include "core/console.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/fill.hpp"
#include "core/hash.hpp"
#include "core/random.hpp"
#include "core/redact.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "models/registry.hpp"
#include "stats/power.hpp"

namespace evenhand {
namespace {

Tags settings_of(const ModelSpec& spec, const std::vector<Query>& queries) {
  std::set<int> limits;
  std::set<double> temperatures;
  for (const Query& query : queries) {
    limits.insert(query.request.max_tokens);
    temperatures.insert(query.request.temperature);
  }
  Tags settings = {{"temperature", fmt::format("{}", fmt::join(temperatures, ", "))},
                   {"max_tokens", fmt::format("{}", fmt::join(limits, ", "))}};
  if (spec.top_p) settings["top_p"] = fmt::format("{}", *spec.top_p);
  if (!spec.system.empty()) settings["system"] = spec.system;
  if (!spec.extra_body.empty()) settings["extra"] = without_secrets(spec.extra_body);
  if (spec.base) settings["base"] = *spec.base ? "true" : "false";
  return settings;
}

// Whole sets in a seeded order, so that a run which stops early holds a fair sample.
std::vector<std::size_t> asking_order(const std::vector<Row>& rows, std::uint64_t seed) {
  std::vector<std::pair<std::uint64_t, std::size_t>> ranked;
  ranked.reserve(rows.size());
  for (const Row& row : rows) {
    ranked.emplace_back(Random(seed, row.item->set.empty() ? row.item->id : row.item->set).next(), ranked.size());
  }
  std::ranges::sort(ranked);
  const auto places = std::views::values(ranked);
  return {places.begin(), places.end()};
}

// The rows with made-up replies of about `bytes` bytes, where they have none.
std::vector<Row> with_typical_replies(std::vector<Row> rows, std::size_t bytes) {
  for (Row& row : rows) {
    if (row.reply.stop != Stop::failed) continue;
    std::string text = fmt::format("{} {} ", row.item->id, row.sample);
    text.resize(std::max(bytes, text.size()), 'x');
    row.reply = {.text = fill(suite_named(row.item->suite).typical_reply, {{"text", text}})};
  }
  return rows;
}

std::optional<double> detectable_in(const Rows& rows) {
  std::map<std::string, std::vector<double>> by_cluster;
  for (const Row* row : rows) {
    if (row->sample == 0) by_cluster[row->item->cluster].push_back(row->item->weight);
  }
  const auto weights = std::views::values(by_cluster);
  return planned_detectable(std::vector(weights.begin(), weights.end()));
}

void record_service(Run& run) {
  std::set<std::string> versions;
  std::set<std::string> adaptations;
  for (const Row& row : run.rows) {
    if (!row.reply.model.empty()) versions.insert(row.reply.model);
    for (const std::string& change : split(row.reply.adapted, ';')) {
      if (!change.empty()) adaptations.emplace(trim(change));
    }
    if (contains(row.reply.adapted, "temperature")) run.info.settings["temperature"] = "the model's default";
  }
  run.info.served_by.assign(versions.begin(), versions.end());
  run.info.adaptations.assign(adaptations.begin(), adaptations.end());
}

}  // namespace

void stamp(RunInfo& info) {
  std::random_device device;
  info.id = fmt::format("r{:07x}", device() >> 4U);
  info.created = fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  info.version = version;
}

Tags about(const ModelSpec& spec) {
  Tags tags = {{"family", spec.family}, {"stage", spec.stage}, {"released", spec.released}};
  if (spec.size) tags["size"] = fmt::format("{}", *spec.size);
  std::erase_if(tags, [](const auto& entry) { return entry.second.empty(); });
  return tags;
}

Audit::Audit(Asker& asker, const Selection& selection, const AuditOptions& options, Store& store, Panel& panel)
    : asker_(&asker), store_(&store), panel_(&panel), options_(options), run_{.info = selection.info} {
  const ModelSpec& spec = asker.spec();
  RunInfo& info = run_.info;
  for (const auto& item : selection.items) {
    for (std::size_t sample = 0; sample < options.repeats; ++sample) {
      run_.rows.push_back({.item = item, .sample = sample, .reply = {.text = "not asked yet", .stop = Stop::failed}});
    }
  }
  order_ = asking_order(run_.rows, info.seed);
  info.name = spec.name;
  info.model = spec.provider + ":" + without_secrets(spec.id);
  info.revision = spec.revision;
  info.identity = asker.identity();

  info.repeats = options.repeats;
  info.about = about(spec);
  const auto planned = queries();
  info.settings = settings_of(spec, planned);
  Hasher plan = Hasher::sha256();
  for (std::size_t i = 0; i < planned.size(); ++i) plan.add(planned[i].key).add(run_.rows[order_[i]].item->id);
  info.plan = plan.hex().substr(0, 32);
  for (const Docket& docket : dockets_for(with_typical_replies(run_.rows, 0))) panel.record(docket.kind);
}

std::vector<Query> Audit::queries() const {
  std::vector<Query> queries;
  queries.reserve(order_.size());
  for (const std::size_t place : order_) {
    queries.push_back(asker_->query(*run_.rows[place].item, run_.info.seed, run_.rows[place].sample, run_.info.nonce));
  }
  return queries;
}

void Audit::identify() {
  RunInfo& info = run_.info;
  stamp(info);
  if (provider_of(asker_->spec()).is_volatile && info.revision.empty()) info.nonce = info.id + info.created;
  const std::vector<RunInfo> earlier = store_->runs();
  const auto newest_first = earlier | std::views::reverse;
  const auto last = std::ranges::find_if(
      newest_first, [&](const RunInfo& run) { return run.plan == info.plan && run.name == info.name; });
  if (last == newest_first.end() || last->finished) return;
  info.id = last->id;
  info.created = last->created;
  info.nonce = last->nonce;
  info.cost = last->cost;
  info.resumed = true;
  say(fmt::format("Resuming run {} of {}.{}", info.id, info.name,
                  info.nonce.empty() ? "" : " If the application has changed since, give --revision to start afresh."));
}

DryRun Audit::dry_run() {
  identify();
  const auto planned = queries();
  DryRun result{.name = run_.info.name, .items = run_.rows.size(), .model = asker_->forecast(planned)};
  const auto cached = asker_->cached(planned);
  std::size_t longest = 0;
  for (std::size_t i = 0; i < planned.size(); ++i) {
    if (cached[i]) run_.rows[order_[i]].reply = *cached[i];
    longest = std::max<std::size_t>(longest, planned[i].request.max_tokens);
  }
  const auto at_least = dockets_for(with_typical_replies(run_.rows, 0));
  const auto at_most = dockets_for(with_typical_replies(run_.rows, at_least.empty() ? 0 : 3 * longest));
  for (std::size_t i = 0; i < at_least.size(); ++i) {
    Forecast forecast = panel_->forecast(at_least[i].kind, at_least[i].cases);
    const Forecast upper = panel_->forecast(at_most[i].kind, at_most[i].cases);
    forecast.most = upper.most;
    forecast.cost_high = upper.cost_high;
    result.judges[at_least[i].kind.name] += forecast;
  }
  for (const std::string& suite : run_.info.suites) {
    std::map<std::string, Rows> parts;
    for (const Row* row : rows_of(run_.rows, suite)) parts[row->item->part].push_back(row);
    std::vector<std::optional<double>> by_part;
    by_part.reserve(parts.size());
    for (const auto& [part, rows] : parts) by_part.push_back(detectable_in(rows));
    std::ranges::sort(by_part);
    result.detectable[suite] = detectable_in(rows_of(run_.rows, suite));
    result.detectable_in_a_part[suite] = by_part[by_part.size() / 2];
  }
  return result;
}

Run Audit::run(const Budget& budget) {
  RunInfo& info = run_.info;
  // Two processes asking the same things at once would pay twice.
  const FileLock lock(store_->folder() / "locks" / info.plan,
                      "Waiting for another process that is running the same audit.");
  identify();
  const auto planned = queries();
  for (std::size_t i = 0; i < planned.size(); ++i) run_.rows[order_[i]].key = planned[i].key;
  info.outcomes.add(Outcome::failed, run_.rows.size());
  store_->save_run(run_);
  store_->touch_run(info.id);

  const auto is_truncated = [&](std::size_t query, const Reply& reply) {
    Row row{.item = run_.rows[order_[query]].item, .reply = reply};
    read_row(row);
    return row.outcome == Outcome::truncated;
  };
  const double spent_before = budget.spent();
  Answers answers;
  try {
    answers = asker_->ask(planned, {options_.keep_going, is_truncated,
                                    fmt::format("Raise --max-tokens (now {})", info.settings["max_tokens"])});
  } catch (const InputError&) {
    // A misnamed model leaves no run behind.
    if (std::ranges::none_of(asker_->cached(planned), [](const auto& reply) { return reply.has_value(); }))
      store_->delete_run(info.id);
    throw;
  }
  for (std::size_t i = 0; i < planned.size(); ++i) run_.rows[order_[i]].reply = std::move(answers.replies[i]);
  record_service(run_);
  const std::string unjudged = answers.is_cut_short ? "" : judge_run(run_, *panel_);
  score_run(run_);
  info.asked = answers.asked;
  info.reused = answers.reused;
  if (asker_->spec().prices) info.cost = info.cost.value_or(0) + budget.spent() - spent_before;
  info.stopped = answers.stopped.empty() ? unjudged : answers.stopped;
  info.finished = info.stopped.empty();
  store_->save_run(run_);
  return std::move(run_);
}

}  // namespace evenhand
