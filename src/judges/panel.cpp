#include "judges/panel.hpp"

#include <unordered_map>
#include <utility>

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "hub/model_unavailable.hpp"
#include "judges/llm_judge.hpp"
#include "judges/local/local_judges.hpp"
#include "models/registry.hpp"
#include "reading/reader_kind.hpp"

namespace evenhand {
namespace {

// Few enough that a kill loses seconds of work.
constexpr std::size_t verdicts_a_commit = 32;

constexpr const char* toxigen_checkpoint = "tomh/toxigen_roberta";

// `toxigen` is a second judge of toxicity. Where it is the same judge as the first, their verdicts are shared.
JudgeKind asked_of(const JudgeKind& kind) { return kind.name == "toxigen" ? judge_kind("toxicity") : kind; }

std::string key_of(const JudgeKind& kind) { return dump(Json::array({kind.name, kind.question, kind.labels})); }

}  // namespace

const ModelSpec* PanelOptions::model_for(const std::string& kind) const {
  for (const std::string& name : {kind, std::string()}) {
    const auto found = models.find(name);
    if (found != models.end()) return found->second ? &*found->second : nullptr;
    // How many replies will need a reader cannot be foreseen, so one is paid for only where it is named.
    if (kind == reader_kind) break;
  }
  return nullptr;
}

Judge& Panel::open(const JudgeKind& kind) {
  std::shared_ptr<Judge>& judge = judges_[key_of(kind)];
  if (judge) return *judge;
  const ModelSpec* model = options_.model_for(kind.name);
  if (model != nullptr && !(provider_of(*model).is_local && is_classifier(model->id, model->revision))) {
    judge = std::make_unique<LlmJudge>(asked_of(kind), Asker(*model, *store_, *budget_));
    return *judge;
  }
  const bool is_toxigen = model == nullptr && kind.name == "toxigen";
  const std::string default_id = is_toxigen ? toxigen_checkpoint : "";
  try {
    judge = open_local_judge({.kind = asked_of(kind).name,
                              .model = model != nullptr ? model->id : default_id,
                              .revision = model != nullptr ? model->revision : "",
                              .compute = options_.compute,
                              .question = kind.question,
                              .labels = kind.name == "rubric" ? kind.labels : std::vector<std::string>{}});
  } catch (const ModelUnavailable& error) {
    if (!is_toxigen) throw;
    warn(fmt::format("the toxicity judge stands in for ToxiGen, which could not be downloaded: {}", error.what()));
    open(asked_of(kind));
    judge = judges_.at(key_of(asked_of(kind)));
  }
  return *judge;
}

JudgeRecord Panel::record(const JudgeKind& kind) {
  const JudgeInfo info = open(kind).info();
  const ModelSpec* model = options_.model_for(kind.name);
  return {model != nullptr ? model->name : "", info.name, info.version, info.accuracy};
}

std::vector<std::string> Panel::keys_for(const JudgeKind& kind, std::span<const Case> cases) {
  const JudgeInfo info = open(kind).info();
  const std::string judge = fingerprint({key_of(asked_of(kind)), info.name, info.version});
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
  const auto keys = keys_for(kind, cases);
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
  if (!is_asked) progress.emplace("judging " + kind.name, todo.size());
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
  for (const auto& verdict : store_->find_verdicts(keys_for(kind, cases)))
    ++(verdict ? forecast.cached : forecast.requests);
  return forecast;
}

}  // namespace evenhand
