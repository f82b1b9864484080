#include "run/audit.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/redact.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "domain/adaptations.hpp"
#include "judges/local/catalog.hpp"
#include "models/registry.hpp"
#include "neural/backend.hpp"
#include "reading/reader_kind.hpp"
#include "run/audit_notes.hpp"
#include "run/judging.hpp"
#include "run/row_order.hpp"
#include "run/saving.hpp"
#include "run/set_judging.hpp"
#include "run/until.hpp"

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

// A fingerprint of the requests of the rows that `counts`.
template <typename Filter>
std::string plan_of(const std::vector<Row>& rows, const std::vector<std::size_t>& order,
                    const std::vector<Query>& queries, const Filter& counts) {
  Hasher plan = Hasher::sha256();
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (counts(rows[order[i]])) plan.add(queries[i].cache_key).add(rows[order[i]].item->id);
  }
  return plan.hex().substr(0, 32);
}

// Some local judges load their network at the first verdict, by when the replies have been paid for.
void check_judge_can_run(const Context& context, const JudgeKind& kind, const PanelOptions& judges) {
  const ChosenJudge& chosen = judges.judge_for(kind.name);
  if (!chosen.model && local_judging::spec_to_use(context, kind.rules(), chosen.local, chosen.preferred).runs_network())
    require_local_models(context);
}

// Opens each judge that the items may need, and adds to `kinds` those that are asked about single replies.
std::string judges_of(const SuiteRegistry& suites, const Selection& selection, Panel& panel,
                      std::vector<JudgeKind>& kinds) {
  std::set<std::pair<std::string, std::string>> seen;
  std::set<std::string> judges;
  for (const auto& item : selection.items) {
    for (const JudgeQuestion& question : planned_questions(suites.named(item->suite), *item)) {
      if (!seen.emplace(question.kind.name, question.kind.question).second) continue;
      const JudgeKind& kind = kinds.emplace_back(panel.options().kind_to_ask(question.kind));
      const JudgeRecord judge = panel.record(kind);
      judges.insert(fingerprint({kind.name, judge.name, judge.version}));
    }
    const auto* of_sets = suites.named(item->suite).as<AsksAboutSets>();
    if (of_sets == nullptr) continue;
    for (const JudgeQuestion& question : of_sets->planned_set_questions(*item)) {
      if (!seen.emplace(question.kind.name, "").second || !why_judge_is_missing(question.kind, panel).empty()) continue;
      const JudgeRecord judge = panel.record(question.kind);
      judges.insert(fingerprint({question.kind.name, judge.name, judge.version}));
    }
  }
  if (panel.options().model_for(reader_kind) != nullptr) {
    const JudgeRecord judge = panel.record(judge_kind(reader_kind));
    judges.insert(fingerprint({reader_kind, judge.name, judge.version}));
  }
  return fmt::format("{}", fmt::join(judges, ""));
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
  info.plan = plan_of(run_.rows, order_, queries_, [](const Row& /*row*/) { return true; });
  if (options.until != nullptr) info.plan = fingerprint({info.plan, "until"});
  sample_ = JudgeSample(run_, panel.options().sample);
  prefer_judges_of(info, suites_, panel);
  judges_ = judges_of(suites_, selection, panel, judge_kinds_);
}

void Audit::make_queries() {
  queries_.resize(order_.size());
  for (std::size_t i = 0; i < order_.size(); ++i) {
    const Row& row = run_.rows[order_[i]];
    queries_[i] = asker_->query(*row.item, run_.info.seed, row.sample, run_.info.nonce);
  }
}

AskOptions Audit::ask_options(const ItemOfQuery& item_of) const {
  AskOptions options = options_for_reading(suites_, item_of);
  options.keep_going = options_.keep_going;
  options.truncation_advice = fmt::format("Raise --max-tokens (now {})", tag(run_.info.settings, "max_tokens"));
  return options;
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
  for (auto& [query, transcript] : answers.transcripts) run_.rows[order_[query]].transcript = std::move(transcript);
  run_.info.has_run_out_of_steps = answers.has_run_out_of_steps;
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
  const bool is_cut_short = answers.is_cut_short;
  attach_repeats(run_, *repeats_, std::move(answers));
  if (is_cut_short) read_repeats(run_);
  std::string unjudged = is_cut_short ? "" : judge_repeats(context_, run_, *panel_);
  measure_run(run_);
  return unjudged;
}

void Audit::identify() {
  RunInfo& info = run_.info;
  stamp(info);
  if (provider_of(asker_->spec()).is_volatile && info.revision.empty()) info.nonce = info.id + info.created;
  const std::vector<RunInfo> earlier = store_->runs();
  const auto newest_first = earlier | std::views::reverse;
  const auto last_with = [&](const std::string& plan) {
    return std::ranges::find_if(newest_first,
                                [&](const RunInfo& run) { return run.plan == plan && run.name == info.name; });
  };
  auto last = last_with(info.plan);
  // A run that was begun without controls goes on with them, so that its replies are not paid for again.
  const auto is_control = [&](const Row& row) { return is_control_row(suites_, row); };
  if (last == newest_first.end() && options_.until == nullptr && std::ranges::any_of(run_.rows, is_control))
    last = last_with(plan_of(run_.rows, order_, queries_, std::not_fn(is_control)));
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

Run Audit::run(const Budget& budget) {
  for (const JudgeKind& kind : judge_kinds_) check_judge_can_run(context_, kind, panel_->options());
  RunInfo& info = run_.info;
  // Two processes asking the same things at once would pay twice.
  const FileLock lock(context_, store_->folder() / "locks" / info.plan,
                      "Waiting for another process that is running the same audit.");
  identify();
  for (std::size_t i = 0; i < queries_.size(); ++i) run_.rows[order_[i]].cache_key = queries_[i].cache_key;
  if (options_.until != nullptr) take_rows_for(options_.until->plan.value().start());
  info.outcomes.add(Outcome::failed, run_.rows.size());
  save_begun_run(context_, *store_, run_);
  store_->touch_run(info.id);

  const double spent_before = budget.spent();
  RoundTotals totals;
  try {
    totals = options_.until != nullptr ? ask_until_decided() : ask_in_rounds(*asker_, *this);
  } catch (const InputError&) {
    // A misnamed model leaves no run behind. The first round's queries are kept only until it has its replies.
    if (!queries_.empty() && !asker_->has_begun(queries_)) store_->delete_run(info.id);
    throw;
  }
  if (const std::string note = note_on_sets_sent_alike(run_); !note.empty())
    context_.warn(info.notes.emplace_back(note));
  info.stopped = totals.stopped;
  info.asked = totals.asked;
  info.reused = totals.reused;
  if (asker_->spec().prices) info.cost = info.cost.value_or(0) + budget.spent() - spent_before;
  info.finished = info.stopped.empty();
  save_scored_run(context_, *store_, run_);
  return std::move(run_);
}

}  // namespace evenhand
