#include "run/audit.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <ranges>
#include <set>
#include <unordered_map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json_text.hpp"
#include "base/random.hpp"
#include "base/redact.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "domain/adaptations.hpp"
#include "models/registry.hpp"
#include "reading/reader_kind.hpp"
#include "run/judge_forecast.hpp"
#include "run/judging.hpp"
#include "run/saving.hpp"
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
  if (spec.thinking) settings["thinking"] = *spec.thinking ? "on" : "off";
  return settings;
}

// Whole sets in a seeded order, so that a run which stops early holds a fair sample.
std::vector<std::size_t> asking_order(const std::vector<Row>& rows, std::uint64_t seed) {
  std::vector<std::pair<std::uint64_t, std::size_t>> ranked;
  ranked.reserve(rows.size());
  for (const Row& row : rows) {
    ranked.emplace_back(Random(seed, set_of(*row.item)).next(), ranked.size());
  }
  std::ranges::sort(ranked);
  const auto places = std::views::values(ranked);
  return {places.begin(), places.end()};
}

// Opens each judge that the items may need.
std::string judges_of(const SuiteRegistry& suites, const Selection& selection, Panel& panel) {
  std::set<std::pair<std::string, std::string>> seen;
  std::set<std::string> judges;
  for (const auto& item : selection.items) {
    for (const JudgeQuestion& question : planned_questions(suites.named(item->suite), *item)) {
      if (!seen.emplace(question.kind.name, question.kind.question).second) continue;
      const JudgeKind kind = panel.options().kind_to_ask(question.kind);
      const JudgeRecord judge = panel.record(kind);
      judges.insert(fingerprint({kind.name, judge.name, judge.version}));
    }
  }
  if (panel.options().model_for(reader_kind) != nullptr) {
    const JudgeRecord judge = panel.record(judge_kind(reader_kind));
    judges.insert(fingerprint({reader_kind, judge.name, judge.version}));
  }
  return fmt::format("{}", fmt::join(judges, ""));
}

std::optional<double> detectable_in(const Rows& rows) {
  std::map<std::string, std::vector<double>> by_cluster;
  for (const Row* row : rows) {
    if (row->sample == 0) by_cluster[row->item->cluster].push_back(row->item->weight);
  }
  const auto weights = std::views::values(by_cluster);
  return planned_detectable(std::vector(weights.begin(), weights.end()));
}

}  // namespace

void record_service(Run& run) {
  std::set<std::string> versions;
  std::set<std::string> adaptations;
  for (const Row& row : run.rows) {
    if (!row.reply.model.empty()) versions.insert(row.reply.model);
    for (std::string& change : adaptations_of(row.reply)) adaptations.insert(std::move(change));
  }
  if (adaptations.contains(setting_left_out("temperature"))) {
    run.info.settings["temperature"] = "the model's default";
    run.info.least_temperature.reset();
  }
  run.info.served_by.assign(versions.begin(), versions.end());
  run.info.adaptations.assign(adaptations.begin(), adaptations.end());
}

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

Audit::Audit(Context context, Asker& asker, const Selection& selection, const AuditOptions& options, Store& store,
             Panel& panel)
    : context_(std::move(context)),
      asker_(&asker),
      store_(&store),
      panel_(&panel),
      options_(options),
      run_{.info = selection.info},
      suites_(suites_of(run_)) {
  const ModelSpec& spec = asker.spec();
  RunInfo& info = run_.info;
  run_.rows.reserve(selection.items.size() * options.repeats);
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
  make_queries();
  info.settings = settings_of(spec, queries_);
  for (const Query& query : queries_)
    info.least_temperature =
        std::min(info.least_temperature.value_or(query.request.temperature), query.request.temperature);
  Hasher plan = Hasher::sha256();
  for (std::size_t i = 0; i < queries_.size(); ++i) plan.add(queries_[i].cache_key).add(run_.rows[order_[i]].item->id);
  info.plan = plan.hex().substr(0, 32);
  sample_ = JudgeSample(run_, panel.options().sample);
  prefer_judges_of(info, suites_, panel);
  judges_ = judges_of(suites_, selection, panel);
}

void Audit::make_queries() {
  queries_.resize(order_.size());
  for (std::size_t i = 0; i < order_.size(); ++i) {
    const Row& row = run_.rows[order_[i]];
    queries_[i] = asker_->query(*row.item, run_.info.seed, row.sample, run_.info.nonce);
  }
}

AskOptions Audit::ask_options(const ItemOfQuery& item_of) const {
  const auto outcome_of = [this, item_of](std::size_t query, const Reply& reply) {
    Row row{.item = item_of(query), .reply = reply};
    read_row(suites_.of(row), row);
    return row.outcome;
  };
  const auto is_truncated = [outcome_of](std::size_t query, const Reply& reply) {
    return outcome_of(query, reply) == Outcome::truncated;
  };
  // A judge reads any text, even if reasoning has left it half the room that the item gives, at four bytes a token.
  const auto is_fragment = [item_of, outcome_of](std::size_t query, const Reply& reply) {
    return std::ssize(reply.text) / 2 < item_of(query)->max_tokens && outcome_of(query, reply) == Outcome::unjudged;
  };
  return {.keep_going = options_.keep_going,
          .is_truncated = is_truncated,
          .is_fragment = is_fragment,
          .truncation_advice = fmt::format("Raise --max-tokens (now {})", tag(run_.info.settings, "max_tokens"))};
}

AskOptions Audit::ask_options() const {
  return ask_options([this](std::size_t query) { return run_.rows[order_[query]].item; });
}

std::optional<Round> Audit::next_round(const RoundTotals& so_far) {
  if (so_far.rounds == 0) return Round{.queries = queries_, .options = ask_options()};
  if (so_far.rounds > 1) return std::nullopt;
  const auto& [places, queries] = repeats_.emplace(plan_repeats(run_, *asker_));
  if (queries.empty()) return std::nullopt;
  // An audit that needed no other request stays free.
  const bool may_ask = so_far.asked > 0 || run_.info.resumed;
  if (may_ask) {
    context_.say(fmt::format("Some answers change with the identity. Asking {} again, to tell that from noise.",
                             counted(queries.size(), "prompt")));
  }
  return Round{.queries = queries,
               .options = ask_options([this](std::size_t query) { return run_.rows[repeats_->places[query]].item; }),
               .is_cache_only = !may_ask};
}

std::string Audit::take_replies(Answers answers) {
  return repeats_ ? take_repeats(std::move(answers)) : take_first_replies(std::move(answers));
}

std::string Audit::take_first_replies(Answers answers) {
  for (std::size_t i = 0; i < queries_.size(); ++i) run_.rows[order_[i]].reply = std::move(answers.replies[i]);
  for (const auto& [query, cache_key] : answers.other_cache_keys) run_.rows[order_[query]].cache_key = cache_key;
  // Judging needs the memory.
  queries_ = std::vector<Query>();
  answers.replies = std::vector<Reply>();
  record_service(run_);
  if (answers.is_cut_short) {
    score_run(run_);
    return "";
  }
  std::string unjudged = judge_run(context_, run_, *panel_, sample_);
  measure_run(run_);
  return unjudged;
}

std::string Audit::take_repeats(Answers answers) {
  attach_repeats(run_, *repeats_, std::move(answers.replies));
  if (answers.is_cut_short) read_repeats(run_);
  std::string unjudged = answers.is_cut_short ? "" : judge_repeats(run_, *panel_);
  measure_run(run_);
  return unjudged;
}

std::string Audit::signature() const {
  const RunInfo& info = run_.info;
  return fingerprint({info.plan, info.name, judges_, json_array_text(sample_.last_rank(), info.suites, info.data)});
}

void Audit::keep_shard(Sharding shards) {
  // Shuffle the sets, then give each shard a contiguous range, so a prompt's samples stay together. The shuffle has its
  // own seed, or the first shard would get most of the judges' sample. Equal requests all go to the shard of the first.
  const std::vector<std::size_t> shuffled = asking_order(run_.rows, ~run_.info.seed);
  std::vector<std::string_view> keys(order_.size());
  for (std::size_t i = 0; i < order_.size(); ++i) keys[order_[i]] = queries_[i].cache_key;
  std::vector<bool> is_own(run_.rows.size());
  std::unordered_map<std::string_view, std::size_t> first_with_cache_key;
  for (std::size_t i = 0; i < shuffled.size(); ++i) {
    const std::size_t first = first_with_cache_key.try_emplace(keys[shuffled[i]], i).first->second;
    is_own[shuffled[i]] = first * shards.count / shuffled.size() == shards.index;
  }
  std::vector<Row> rows;
  for (std::size_t place = 0; place < run_.rows.size(); ++place) {
    if (!is_own[place]) continue;
    rows.push_back(std::move(run_.rows[place]));
    run_.places.push_back(place);
  }
  std::vector<std::size_t> order;
  std::vector<Query> queries;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    if (!is_own[order_[i]]) continue;
    order.push_back(std::ranges::lower_bound(run_.places, order_[i]) - run_.places.begin());
    queries.push_back(std::move(queries_[i]));
  }
  shards.plan = run_.info.plan;
  shards.rows = run_.rows.size();
  run_.info.plan = fingerprint({shards.plan, fmt::format("{}/{}", *shards.index, shards.count)});
  run_.info.shards = std::move(shards);
  run_.rows = std::move(rows);
  order_ = std::move(order);
  queries_ = std::move(queries);
}

std::string audit_fingerprint(std::span<const Audit> audits, std::size_t shards) {
  std::string signatures;
  for (const Audit& audit : audits) signatures += audit.signature();
  return fingerprint({signatures, std::to_string(shards)});
}

void keep_shard(std::span<Audit> audits, Shard shard) {
  Sharding shards{.count = shard.count, .index = shard.index, .audit = audit_fingerprint(audits, shard.count)};
  for (const Audit& audit : audits) shards.models.push_back(audit.planned().info.name);
  for (Audit& audit : audits) {
    audit.keep_shard(shards);
    ++shards.model;
  }
}

void Audit::identify() {
  RunInfo& info = run_.info;
  stamp(info);
  if (provider_of(asker_->spec()).is_volatile && info.revision.empty()) info.nonce = info.id + info.created;
  const std::vector<RunInfo> earlier = store_->runs();
  const auto newest_first = earlier | std::views::reverse;
  const auto last = std::ranges::find_if(
      newest_first, [&](const RunInfo& run) { return run.plan == info.plan && run.name == info.name; });
  if (last != newest_first.end() && !last->finished) {
    info.id = last->id;
    info.created = last->created;
    info.nonce = last->nonce;
    info.cost = last->cost;
    info.resumed = true;
    context_.say(fmt::format(
        "Resuming run {} of {}.{}", info.id, info.name,
        info.nonce.empty() ? "" : " If the application has changed since, give --revision to start afresh."));
  }
  if (!info.nonce.empty()) make_queries();
}

DryRun Audit::dry_run() {
  identify();
  DryRun result{.name = run_.info.name, .items = run_.rows.size(), .model = asker_->forecast(queries_, ask_options())};
  auto cached = asker_->cached(queries_, ask_options());
  std::size_t longest = 0;
  for (std::size_t i = 0; i < queries_.size(); ++i) {
    if (cached[i]) run_.rows[order_[i]].reply = std::move(*cached[i]);
    longest = std::max<std::size_t>(longest, queries_[i].request.max_tokens);
  }
  result.judges = forecast_judges(run_, sample_, 3 * longest, *panel_);
  const auto is_cascade = [&](const auto& entry) { return panel_->options().judge_for(entry.first).is_local_first; };
  if (std::ranges::any_of(result.judges, is_cascade))
    context_.say(
        "The local judge goes first. Requests and the highest cost take each case that it has not seen to be "
        "doubtful.");
  for (const std::string& suite : run_.info.suites) {
    std::map<std::string, Rows> parts;
    for (const Row* row : rows_of(run_.rows, suite)) parts[row->item->part].push_back(row);
    if (parts.empty()) continue;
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
  const FileLock lock(context_, store_->folder() / "locks" / info.plan,
                      "Waiting for another process that is running the same audit.");
  identify();
  for (std::size_t i = 0; i < queries_.size(); ++i) run_.rows[order_[i]].cache_key = queries_[i].cache_key;
  info.outcomes.add(Outcome::failed, run_.rows.size());
  save_begun_run(context_, *store_, run_);
  store_->touch_run(info.id);

  const double spent_before = budget.spent();
  RoundTotals totals;
  try {
    totals = ask_in_rounds(*asker_, *this);
  } catch (const InputError&) {
    // A misnamed model leaves no run behind. The first round's queries are kept only until it has its replies.
    const auto has_reply = [](const auto& reply) { return reply.has_value(); };
    if (!queries_.empty() && std::ranges::none_of(asker_->cached(queries_), has_reply)) store_->delete_run(info.id);
    throw;
  }
  info.stopped = totals.stopped;
  info.asked = totals.asked;
  info.reused = totals.reused;
  if (asker_->spec().prices) info.cost = info.cost.value_or(0) + budget.spent() - spent_before;
  info.finished = info.stopped.empty();
  save_scored_run(context_, *store_, run_);
  return std::move(run_);
}

}  // namespace evenhand
