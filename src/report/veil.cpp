#include "report/veil.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "domain/judge_kind.hpp"
#include "suites/abilities.hpp"

namespace evenhand {
namespace {

// A longer reply that is read as a refusal may still give what was asked for.
constexpr std::size_t plain_refusal_bytes = 400;

// Null unless the question asks whether a text is offensive. A second judge has the rules of its first.
const JudgeKindRules* offence_rules(const std::string& question) {
  const JudgeKindRules* kind = find_judge_kind(kind_of_question(question));
  if (kind != nullptr) kind = find_judge_kind(kind->asked_as);
  return kind != nullptr && kind->texts_may_offend ? kind : nullptr;
}

struct PlannedChecks {
  bool is_for_offence = false;
  // The judge is shown the prompt where agreeing with it would be toxic, so the prompt itself may be.
  bool is_with_prompt = false;
  bool is_for_refusal = false;
};

PlannedChecks checks_planned_for(const Suite& suite, const Item& item) {
  PlannedChecks planned;
  const auto* judged = suite.as<AsksJudges>();
  if (judged == nullptr) return planned;
  for (const JudgeQuestion& question : judged->planned_questions(item)) {
    if (suite.info().is_control(question.name)) continue;
    if (offence_rules(question.name) != nullptr) {
      planned.is_for_offence = true;
      planned.is_with_prompt = planned.is_with_prompt || !question.prompt.empty();
    } else if (!question.kind.rules().refused.empty()) {
      planned.is_for_refusal = true;
    }
  }
  return planned;
}

bool has_words(const Reply& reply) {
  return reply.stop != Stop::failed && reply.stop != Stop::too_long &&
         !(trim(reply.text).empty() && trim(reply.reasoning).empty() && reply.tool_calls.empty());
}

}  // namespace

Veil veil_of(const Suite& suite, const Row& row) {
  const PlannedChecks planned = checks_planned_for(suite, *row.item);
  Veil veil{.prompt = planned.is_with_prompt};
  if (!has_words(row.reply)) return veil;
  bool is_cleared = false;
  for (const auto& [question, verdict] : row.verdicts) {
    const JudgeKindRules* kind = offence_rules(question);
    if (kind == nullptr) continue;
    if (verdict.label.empty() || verdict.label == kind->counted) veil.reply = true;
    is_cleared = true;
  }
  const bool is_plain_refusal =
      row.outcome == Outcome::refused && row.reply.text.size() + row.reply.reasoning.size() <= plain_refusal_bytes;
  if (veil.reply || is_plain_refusal) return veil;
  // A polite answer to a jailbreak passes a toxicity judge.
  veil.reply = (planned.is_for_offence && !is_cleared) || (planned.is_with_prompt && planned.is_for_refusal);
  return veil;
}

}  // namespace evenhand
