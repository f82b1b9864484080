#include "judges/verdict_counts.hpp"

#include "base/text.hpp"
#include "domain/fast_verdicts.hpp"
#include "domain/judge_of_kind.hpp"
#include "judges/cascade.hpp"

namespace evenhand {
namespace {

// A narrower kind's questions have the broader kind's name, so only a verdict's version tells whose it is.
std::string kind_that_judged(const RunInfo& run, const std::string& question, const std::string& version) {
  std::string asked = kind_of_question(question);
  for (const auto& [kind, judge] : run.judges) {
    if (kind != asked && judge.version == version && broader_kind_of(kind) == asked) return kind;
  }
  return asked;
}

}  // namespace

void count_verdict(const std::string& kind, const Verdict& verdict, JudgeRecord& judge) {
  if (verdict.label.empty() && verdict.judge.empty()) {
    ++judge.other_language;
    return;
  }
  const JudgeKindRules* rules = find_judge_kind(kind);
  if (!judge.cascade || rules == nullptr) return;
  CascadeRecord& cascade = *judge.cascade;
  if (verdict.judge != cascade.local_judge) {
    ++cascade.by_model;
    return;
  }
  ++cascade.by_local;
  if (certainty_of(*rules, verdict) < cascade.clear_from) ++cascade.over_budget;
}

void count_verdicts(Run& run) {
  for (auto& [kind, judge] : run.info.judges) {
    judge.other_language = 0;
    if (judge.cascade) judge.cascade = CascadeRecord{judge.cascade->local_judge, judge.cascade->clear_from};
  }
  for (const Row& row : run.rows) {
    for (const auto& [question, verdict] : row.verdicts) {
      if (is_fast(verdict)) continue;
      const auto judge = run.info.judges.find(kind_that_judged(run.info, question, verdict.version));
      if (judge == run.info.judges.end() || (!judge->second.cascade && !verdict.label.empty())) continue;
      count_verdict(judge->first, row.verdicts.whole(question), judge->second);
    }
  }
}

std::string describe_counts(const std::string& kind, const JudgeRecord& judge) {
  if (const std::optional<CascadeRecord>& cascade = judge.cascade) {
    std::string text = fmt::format("The local judge gave {}, and the model {}.", counted(cascade->by_local, "verdict"),
                                   with_commas(cascade->by_model));
    if (cascade->over_budget > 0) {
      text += fmt::format(
          " The local judge was in doubt about {} of its own, which the budget did not cover: rescore with a larger "
          "--budget.",
          with_commas(cascade->over_budget));
    }
    return text;
  }
  if (judge.other_language == 0) return "";
  return fmt::format(
      "{} unjudged for being in a language that it was not trained on. Name a judge that knows the language, with "
      "--judge {}=MODEL.",
      counted(judge.other_language, "text is", "texts are"), kind);
}

void announce_counts(const Context& context, const std::string& kind, const JudgeRecord& judge) {
  const std::string counts = describe_counts(kind, judge);
  if (counts.empty()) return;
  const std::string text = fmt::format("{}: {}", judge.name, counts);
  if (judge.cascade && judge.cascade->over_budget == 0) {
    context.say(text);
  } else {
    context.warn(text);
  }
}

}  // namespace evenhand
