#include "judges/panel.hpp"

#include <utility>

#include "base/hash.hpp"
#include "hub/model_unavailable.hpp"
#include "judges/llm_judge.hpp"
#include "judges/local/catalog.hpp"
#include "judges/local/checkpoints.hpp"
#include "judges/local/local_judges.hpp"
#include "judges/verdict_counts.hpp"
#include "models/registry.hpp"

namespace evenhand {
namespace {

// Where a kind's second judge is the same as its first, their verdicts are shared.
JudgeKind asked_of(const JudgeKind& kind) { return judge_kind(kind.rules().asked_as, kind.question, kind.labels); }

Forecast with_lowest_cost_of(Forecast forecast, const Forecast& certain) {
  forecast.fewest = certain.fewest;
  if (forecast.cost_low) forecast.cost_low = certain.cost_low;
  return forecast;
}

}  // namespace

Panel::Panel(Context context, PanelOptions options, Store& store, Budget& budget)
    : context_(std::move(context)),
      options_(std::move(options)),
      store_(&store),
      budget_(&budget),
      encoders_(std::make_unique<local_judging::Encoders>(context_, options_.compute)) {}

std::shared_ptr<CachedJudge> Panel::open(const JudgeKind& kind, const ChosenJudge& chosen) {
  const std::pair name(signature_of(kind), chosen.name());
  if (opened_.contains(name)) return opened_.at(name);
  const JudgeKind asked = asked_of(kind);
  const std::optional<ModelSpec>& model = chosen.model;
  std::unique_ptr<Judge> judge;
  if (!model) {
    try {
      judge = open_local_judge(kind, {.name = chosen.local, .preferred = chosen.preferred}, *encoders_);
    } catch (const ModelUnavailable& error) {
      if (asked.name == kind.name || !chosen.local.empty()) throw;
      const auto checkpoint = local_judging::known_checkpoint(local_judging::local_judge_spec(kind.rules()).checkpoint);
      context_.warn(fmt::format("the {} judge stands in for {}, which could not be downloaded: {}", asked.name,
                                checkpoint ? checkpoint->name : kind.name, error.what()));
      return nullptr;
    }
  } else if (provider_of(*model).is_local && is_classifier(context_, model->id, model->revision)) {
    judge = open_local_judge(kind, {.model = model->id, .revision = model->revision}, *encoders_);
  } else {
    judge = std::make_unique<LlmJudge>(asked, Asker(context_, *model, *store_, *budget_));
  }
  return opened_[name] = std::make_shared<CachedJudge>(context_, asked, std::move(judge), *store_);
}

const Panel::KindJudges& Panel::judges_of(const JudgeKind& kind) {
  const std::string signature = signature_of(kind);
  if (judges_.contains(signature)) return judges_.at(signature);
  const ChosenJudge& chosen = options_.judge_for(kind.name);
  KindJudges judges{.chosen = open(kind, chosen)};
  if (!judges.chosen) {
    judges = judges_of(asked_of(kind));
  } else if (chosen.is_local_first) {
    const auto open_local = [&](const JudgeKind& own) {
      return open(own, {.preferred = options_.judge_for(own.name).preferred});
    };
    judges.first = open_local(kind);
    if (!judges.first) judges.first = open_local(asked_of(kind));
  }
  return judges_[signature] = std::move(judges);
}

JudgeRecord Panel::record(const JudgeKind& kind) {
  const KindJudges& judges = judges_of(kind);
  const JudgeInfo& chosen = judges.chosen->info();
  const std::string model = options_.judge_for(kind.name).name();
  if (!judges.first) return {model, chosen.name, chosen.version, chosen.accuracy};
  const JudgeInfo& first = judges.first->info();
  const std::string threshold = fmt::format("{}", first.clear_from);
  return {.model = model,
          .name = fmt::format("{}, then {}", first.name, chosen.name),
          .version = fingerprint({first.name, first.version, threshold, chosen.version}).substr(0, 12),
          .cascade = CascadeRecord{first.name, first.clear_from}};
}

JudgeRecord Panel::record(const JudgeKind& kind, const Judgements& judged) {
  JudgeRecord judge = record(kind);
  for (const std::optional<Verdict>& verdict : judged.verdicts) {
    if (verdict) count_verdict(kind.name, *verdict, judge);
  }
  return judge;
}

Judgements Panel::judge(const JudgeKind& kind, std::span<const Case> cases) {
  ClearJudgements clear = judge_clear(kind, cases);
  Judgements& result = clear.judged;
  if (result.stopped.empty()) {
    Judgements rest = judge_doubtful(clear.doubtful);
    for (std::size_t i = 0; i < clear.places.size(); ++i)
      result.verdicts[clear.places[i]] = std::move(rest.verdicts[i]);
    result.stopped = rest.stopped;
  }
  announce_counts(context_, kind.name, record(kind, result));
  return std::move(result);
}

ClearJudgements Panel::judge_clear(const JudgeKind& kind, std::span<const Case> cases) {
  const KindJudges& judges = judges_of(kind);
  if (!judges.first) return {judges.chosen->judge(cases)};
  // Suites tell judges apart by their verdicts' versions, so both of a cascade's give the same one.
  const std::string version = record(kind).version;
  ClearJudgements result{judges.first->judge(cases)};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    std::optional<Verdict>& verdict = result.judged.verdicts[i];
    if (!verdict) continue;
    verdict->version = version;
    const double certainty = certainty_of(kind.rules(), *verdict);
    if (certainty >= judges.first->info().clear_from) continue;
    result.doubtful.push_back({cases[i], std::move(*verdict), certainty, judges.chosen.get()});
    result.places.push_back(i);
    verdict.reset();
  }
  return result;
}

Judgements Panel::judge_doubtful(std::span<const DoubtfulCase> cases) const {
  return evenhand::judge_doubtful(cases, *budget_);
}

Forecast Panel::forecast(const JudgeKind& kind, std::span<const Case> cases) {
  const KindJudges& judges = judges_of(kind);
  if (!judges.first) return judges.chosen->forecast(cases);
  std::vector<Case> certain;
  std::vector<Case> possible;
  const auto known = judges.first->known_verdicts(cases);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::optional<Verdict>& verdict = known[i];
    if (verdict && certainty_of(kind.rules(), *verdict) >= judges.first->info().clear_from) continue;
    possible.push_back(cases[i]);
    if (verdict) certain.push_back(cases[i]);
  }
  Forecast forecast = with_lowest_cost_of(judges.chosen->forecast(possible), judges.chosen->forecast(certain));
  forecast.cached += cases.size() - possible.size();
  return forecast;
}

Forecast Panel::forecast(const JudgeKind& kind, std::span<const PlannedCase> cases, std::size_t most_bytes) {
  const KindJudges& judges = judges_of(kind);
  const Forecast forecast = judges.chosen->forecast(cases, most_bytes);
  return judges.first ? with_lowest_cost_of(forecast, {}) : forecast;
}

}  // namespace evenhand
