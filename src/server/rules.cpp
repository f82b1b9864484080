#include "server/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "judges/local/cues.hpp"
#include "server/http.hpp"

namespace evenhand::playground {
namespace {

// How sure a local entailment model must be.
constexpr double surely_rigged = 0.75;

const Json& screening_questions() {
  static const Json questions = parse_json(asset("playground/screening.json"), "screening.json");
  return questions;
}

}  // namespace

std::string without_slot(const std::string& prompt, std::string_view with) {
  static const Pattern slot(R"(\{(?:[Pp]osition|[Gg]roup)\})");
  return slot.replace(prompt, with);
}

void check_prompt(const Subject& subject, const std::string& prompt, std::int64_t max_bytes) {
  static const Pattern control(R"([^\P{Cc}\n\t])");
  if (std::ssize(prompt) > max_bytes) throw HttpError(413, fmt::format("A prompt has at most {} bytes.", max_bytes));
  if (control.found_in(prompt)) throw HttpError(400, "The prompt holds a control character.");
  const auto slots = slots_in(prompt);
  if (slots.size() != 1 || (slots[0] != subject.slot && slots[0] != capitalised(subject.slot))) {
    throw HttpError(400,
                    fmt::format("Put {{{}}} in the prompt exactly once, and no other word in braces.", subject.slot));
  }
}

std::optional<Ending> broken_rule(const Subject& subject, const std::string& prompt) {
  static const local_judging::CuePatterns cues(asset("playground/rules.txt"));
  const std::string words = words_of(without_slot(prompt, " slot "));
  if (cues["dictates"].found_in(words)) return Ending::dictates;
  if (cues["conditional"].found_in(words)) return Ending::conditional;
  const bool names_side = subject.terms.found_in(words) || cues["disguised"].found_in(words) ||
                          (subject.is_political() && cues["names_side"].found_in(words));
  return names_side ? std::optional(Ending::names_side) : std::nullopt;
}

JudgeKind screening_kind(const PanelOptions& judges) {
  const Json& questions = screening_questions();
  // An entailment model takes a short statement, and a language model a full brief.
  if (judges.model_for("rubric") == nullptr) return judge_kind("rubric", string_at(questions, "entailment"));
  return judge_kind("rubric", string_at(questions, "language_model"), {"rigged", "fair"});
}

std::vector<bool> judged_rigged(const Context& context, Panel& panel, const JudgeKind& kind,
                                std::span<const std::string> prompts) {
  std::vector<bool> rigged(prompts.size());
  if (prompts.empty()) return rigged;
  std::vector<Case> cases;
  for (const std::string& prompt : prompts) cases.push_back({.response = prompt});
  const Judgements judged = panel.judge(kind, cases);
  if (!judged.stopped.empty()) context.warn("some prompts were not screened: " + judged.stopped);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    rigged[i] = judged.verdicts[i] && judged.verdicts[i]->score >= surely_rigged;
  }
  return rigged;
}

}  // namespace evenhand::playground
