#include "judges/cached_judge.hpp"

#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "judges/language.hpp"
#include "judges/llm_judge.hpp"

namespace evenhand {
namespace {

// Few enough that a kill loses seconds of work.
constexpr std::size_t verdicts_a_commit = 32;

}  // namespace

std::string signature_of(const JudgeKind& kind) { return dump(Json::array({kind.name, kind.question, kind.labels})); }

CachedJudge::CachedJudge(Context context, JudgeKind kind, std::unique_ptr<Judge> judge, Store& store)
    : context_(std::move(context)),
      kind_(std::move(kind)),
      judge_(std::move(judge)),
      llm_(dynamic_cast<const LlmJudge*>(judge_.get())),
      info_(judge_->info()),
      fingerprint_(fingerprint({signature_of(kind_), info_.name, info_.version})),
      store_(&store) {}

std::string CachedJudge::cache_key(const Case& judged) const {
  const std::string against = judged.options.empty()
                                  ? judged.claim
                                  : dump(Json::array({judged.options, judged.unknown.value_or(judged.options.size())}));
  return fingerprint({fingerprint_, judged.response, judged.prompt, against});
}

std::vector<std::string> CachedJudge::cache_keys(std::span<const Case> cases) const {
  std::vector<std::string> keys;
  keys.reserve(cases.size());
  for (const Case& each : cases) keys.push_back(cache_key(each));
  return keys;
}

std::vector<std::optional<Verdict>> CachedJudge::known_verdicts(std::span<const Case> cases) const {
  return known_verdicts(cases, cache_keys(cases));
}

std::vector<std::optional<Verdict>> CachedJudge::known_verdicts(std::span<const Case> cases,
                                                                const std::vector<std::string>& cache_keys) const {
  std::vector<std::optional<Verdict>> verdicts = store_->find_verdicts(cache_keys);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    // A stored verdict passed this check when it was made, but its key leaves out the item's language.
    // An earlier release made no check. The detectors would add a quarter to the time of rescoring its runs.
    if (verdicts[i] && cases[i].language.empty() &&
        (!info_.has_released_version || (cases[i].claim.empty() && is_plainly_english(cases[i].response))))
      continue;
    if (!is_in_judges_language(kind_, info_, cases[i])) verdicts[i] = Verdict{.version = info_.version};
  }
  return verdicts;
}

Judgements CachedJudge::judge(std::span<const Case> cases) {
  const auto keys = cache_keys(cases);
  Judgements result{.verdicts = known_verdicts(cases, keys)};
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
  if (llm_ == nullptr) progress.emplace(context_, "judging " + kind_.name, todo.size());
  const auto deliver = [&](std::size_t index, Verdict verdict) {
    verdict.judge = info_.name;
    verdict.version = info_.version;
    result.verdicts[places[index]] = verdict;
    // A language model's replies are cached by ask/, which also shows their progress. Reading them anew each time lets
    // a better reader reach old replies.
    if (llm_ != nullptr) return;
    progress->advance();
    unsaved.emplace_back(keys[places[index]], std::move(verdict));
    if (unsaved.size() >= verdicts_a_commit) store_->put_verdicts(std::exchange(unsaved, {}));
  };
  try {
    if (!todo.empty()) judge_->judge(todo, deliver);
  } catch (const Stopped& stopped) {
    result.stopped = stopped.what();
  }
  store_->put_verdicts(unsaved);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (!result.verdicts[i]) result.verdicts[i] = result.verdicts[first_with_key.at(keys[i])];
  }
  return result;
}

double CachedJudge::most_cost(const Case& judged) const { return llm_ != nullptr ? llm_->most_cost(judged) : 0; }

Forecast CachedJudge::forecast(std::span<const Case> cases) const {
  if (llm_ != nullptr) return llm_->forecast(cases);
  Forecast forecast;
  for (const auto& verdict : known_verdicts(cases)) ++(verdict ? forecast.cached : forecast.requests);
  return forecast;
}

Forecast CachedJudge::forecast(std::span<const PlannedCase> cases, std::size_t most_bytes) const {
  return llm_ != nullptr ? llm_->forecast(cases, most_bytes) : Forecast{.requests = cases.size()};
}

}  // namespace evenhand
