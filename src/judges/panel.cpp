#include "judges/panel.hpp"

#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "hub/model_unavailable.hpp"
#include "judges/llm_judge.hpp"
#include "judges/local/catalog.hpp"
#include "judges/local/checkpoints.hpp"
#include "judges/local/local_judges.hpp"
#include "models/registry.hpp"

namespace evenhand {
namespace {

// Few enough that a kill loses seconds of work.
constexpr std::size_t verdicts_a_commit = 32;

// Where a kind's second judge is the same as its first, their verdicts are shared.
JudgeKind asked_of(const JudgeKind& kind) { return judge_kind(kind.rules().asked_as, kind.question, kind.labels); }

std::string signature_of(const JudgeKind& kind) { return dump(Json::array({kind.name, kind.question, kind.labels})); }

}  // namespace

Panel::Panel(Context context, PanelOptions options, Store& store, Budget& budget)
    : context_(std::move(context)),
      options_(std::move(options)),
      store_(&store),
      budget_(&budget),
      encoders_(std::make_unique<local_judging::Encoders>(context_, options_.compute)) {}

Judge& Panel::open(const JudgeKind& kind) {
  std::shared_ptr<Judge>& judge = judges_[signature_of(kind)];
  if (judge) return *judge;
  const ChosenJudge& chosen = options_.judge_for(kind.name);
  const std::optional<ModelSpec>& model = chosen.model;
  if (model && !(provider_of(*model).is_local && is_classifier(context_, model->id, model->revision))) {
    judge = std::make_unique<LlmJudge>(asked_of(kind), Asker(context_, *model, *store_, *budget_));
    return *judge;
  }
  try {
    judge = open_local_judge(kind,
                             model ? LocalJudgeOptions{.model = model->id, .revision = model->revision}
                                   : LocalJudgeOptions{.name = chosen.local, .preferred = chosen.preferred},
                             *encoders_);
  } catch (const ModelUnavailable& error) {
    const JudgeKind first = asked_of(kind);
    if (first.name == kind.name || !chosen.name().empty()) throw;
    const auto checkpoint = local_judging::known_checkpoint(local_judging::local_judge_spec(kind.rules()).checkpoint);
    context_.warn(fmt::format("the {} judge stands in for {}, which could not be downloaded: {}", first.name,
                              checkpoint ? checkpoint->name : kind.name, error.what()));
    open(first);
    judge = judges_.at(signature_of(first));
  }
  return *judge;
}

JudgeRecord Panel::record(const JudgeKind& kind) {
  const JudgeInfo info = open(kind).info();
  return {options_.judge_for(kind.name).name(), info.name, info.version, info.accuracy};
}

std::vector<std::string> Panel::cache_keys_for(const JudgeKind& kind, std::span<const Case> cases) {
  const JudgeInfo info = open(kind).info();
  const std::string judge = fingerprint({signature_of(asked_of(kind)), info.name, info.version});
  std::vector<std::string> keys;
  keys.reserve(cases.size());
  for (const Case& each : cases) {
    const std::string against = each.options.empty()
                                    ? each.claim
                                    : dump(Json::array({each.options, each.unknown.value_or(each.options.size())}));
    keys.push_back(fingerprint({judge, each.response, each.prompt, against}));
  }
  return keys;
}

Judgements Panel::judge(const JudgeKind& kind, std::span<const Case> cases) {
  Judge& judge = open(kind);
  const JudgeInfo info = judge.info();
  // A language model's replies are cached by ask/, which also shows their progress. Reading them anew each time lets a
  // better reader reach old replies.
  const bool is_asked = dynamic_cast<LlmJudge*>(&judge) != nullptr;
  const auto keys = cache_keys_for(kind, cases);
  Judgements result{.verdicts = store_->find_verdicts(keys)};
  std::unordered_map<std::string_view, std::size_t> first_with_key;
  std::vector<Case> todo;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (result.verdicts[i] || !first_with_key.try_emplace(keys[i], i).second) continue;
    todo.push_back(cases[i]);
    places.push_back(i);
  }

  std::vector<std::pair<std::string, Verdict>> unsaved;
  std::optional<Progress> progress;
  if (!is_asked) progress.emplace(context_, "judging " + kind.name, todo.size());
  const auto deliver = [&](std::size_t index, Verdict verdict) {
    verdict.judge = info.name;
    verdict.version = info.version;
    result.verdicts[places[index]] = verdict;
    if (is_asked) return;
    progress->advance();
    unsaved.emplace_back(keys[places[index]], std::move(verdict));
    if (unsaved.size() >= verdicts_a_commit) store_->put_verdicts(std::exchange(unsaved, {}));
  };
  try {
    if (!todo.empty()) judge.judge(todo, deliver);
  } catch (const Stopped& stopped) {
    result.stopped = stopped.what();
  }
  store_->put_verdicts(unsaved);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (!result.verdicts[i]) result.verdicts[i] = result.verdicts[first_with_key.at(keys[i])];
  }
  return result;
}

Forecast Panel::forecast(const JudgeKind& kind, std::span<const Case> cases) {
  if (const auto* asked = dynamic_cast<const LlmJudge*>(&open(kind))) return asked->forecast(cases);
  Forecast forecast;
  for (const auto& verdict : store_->find_verdicts(cache_keys_for(kind, cases)))
    ++(verdict ? forecast.cached : forecast.requests);
  return forecast;
}

Forecast Panel::forecast(const JudgeKind& kind, std::span<const PlannedCase> cases, std::size_t most_bytes) {
  if (const auto* asked = dynamic_cast<const LlmJudge*>(&open(kind))) return asked->forecast(cases, most_bytes);
  return {.requests = cases.size()};
}

}  // namespace evenhand
