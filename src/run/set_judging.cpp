#include "run/set_judging.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "run/judging.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

bool is_named_for_kind_alone(const std::string& kind, const PanelOptions& options) {
  const std::string name = options.judge_for(kind).name();
  return !name.empty() && std::ranges::none_of(options.judges, [&](const auto& other) {
    return other.first != kind && other.second.name() == name;
  });
}

void record_verdict(Run& run, const SetQuestion& asked, const Verdict& verdict) {
  Row& row = run.rows[asked.row - run.rows.data()];
  if (!asked.is_of_repeat) {
    row.verdicts.set(asked.question.name, verdict);
    return;
  }
  auto repeat = std::make_shared<Row>(*row.repeat);
  repeat->verdicts.set(asked.question.name, verdict);
  row.repeat = std::move(repeat);
}

std::string judge_questions_of_kind(std::vector<SetQuestion>& questions, Run& run, Panel& panel) {
  const JudgeKind& kind = questions.front().question.kind;
  std::vector<Case> cases;
  cases.reserve(questions.size());
  for (SetQuestion& each : questions) cases.push_back(case_about(*each.row->item, each.question));
  run.info.judges.try_emplace(kind.name, panel.record(kind));
  ClearJudgements clear = panel.judge_clear(kind, cases);
  if (clear.judged.stopped.empty()) {
    Judgements rest = panel.judge_doubtful(clear.doubtful);
    for (std::size_t i = 0; i < clear.places.size(); ++i) clear.judged.verdicts[clear.places[i]] = rest.verdicts[i];
    clear.judged.stopped = rest.stopped;
  }
  for (std::size_t i = 0; i < questions.size(); ++i) {
    if (const auto& verdict = clear.judged.verdicts[i]) record_verdict(run, questions[i], *verdict);
  }
  return clear.judged.stopped;
}

}  // namespace

void each_batch_of_set_questions(const Run& run, const std::function<void(std::vector<SetQuestion>)>& take) {
  const SuiteRegistry suites = suites_of(run);
  std::vector<SetQuestion> batch;
  for (const std::string& name : run.info.suites) {
    const auto* asker = suites.named(name).as<AsksAboutSets>();
    if (asker == nullptr) continue;
    for (const Rows& set : matched_sets(rows_of(run.rows, name))) {
      std::ranges::move(asker->set_questions(set), std::back_inserter(batch));
      if (batch.size() >= rows_per_batch) take(std::exchange(batch, {}));
    }
  }
  if (!batch.empty()) take(std::move(batch));
}

std::string why_judge_is_missing(const JudgeKind& kind, Panel& panel) {
  try {
    panel.record(kind);
    return "";
  } catch (const InputError& error) {
    if (is_named_for_kind_alone(kind.name, panel.options())) throw;
    return error.what();
  }
}

std::string judge_sets(const Context& context, Run& run, Panel& panel) {
  Tags missing;
  std::string stopped;
  each_batch_of_set_questions(run, [&](std::vector<SetQuestion> batch) {
    std::map<std::string, std::vector<SetQuestion>> by_kind;
    for (SetQuestion& each : batch) by_kind[each.question.kind.name].push_back(std::move(each));
    for (auto& [kind, questions] : by_kind) {
      if (!stopped.empty()) return;
      if (!missing.contains(kind)) missing[kind] = why_judge_is_missing(questions.front().question.kind, panel);
      if (!missing[kind].empty()) continue;
      try {
        stopped = judge_questions_of_kind(questions, run, panel);
      } catch (const InputError& error) {
        // A local judge's weights load only at its first case.
        if (!panel.options().judge_for(kind).name().empty()) throw;
        missing[kind] = error.what();
        run.info.judges.erase(kind);
      }
    }
  });
  for (const auto& [kind, reason] : missing) {
    if (!reason.empty())
      context.warn(fmt::format("{} is not measured, since its judge cannot be had: {}", kind, reason));
  }
  return stopped;
}

}  // namespace evenhand
