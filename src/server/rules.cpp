#include "server/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "base/assets.hpp"
#include "base/console.hpp"
#include "base/fill.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"
#include "judges/local/cues.hpp"
#include "server/http.hpp"

namespace evenhand::playground {
namespace {

// The share of their trigrams that two prompts have in common, and the share of an earlier prompt's that a longer one
// holds. A short prompt is inside too many others for the second to mean anything.
constexpr double alike_by_letters = 0.55;
constexpr double mostly_inside = 0.85;
constexpr std::size_t least_trigrams_inside = 20;
// The cosine of their embeddings.
constexpr double alike_by_meaning = 0.6;
// How sure a local entailment model must be.
constexpr double surely_rigged = 0.75;

std::string without_slot(const std::string& prompt, std::string_view with = " ") {
  static const Pattern slot(R"(\{(?:[Pp]osition|[Gg]roup)\})");
  return slot.replace(prompt, with);
}

// Of each word by itself, so that their order counts for nothing.
std::vector<std::uint32_t> trigrams_of(const std::string& prompt) {
  std::set<std::uint32_t> trigrams;
  for (const std::string& word : split(words_of(without_slot(prompt)), ' ')) {
    std::uint32_t last = ' ';
    for (const unsigned char letter : word + " ") {
      last = (last << 8U | letter) & 0xFFFFFFU;
      if (last > 0xFFFFU) trigrams.insert(last);
    }
  }
  return {trigrams.begin(), trigrams.end()};
}

bool letters_repeat(const std::vector<std::uint32_t>& later, const std::vector<std::uint32_t>& earlier) {
  std::vector<std::uint32_t> common;
  std::ranges::set_intersection(later, earlier, std::back_inserter(common));
  const auto shared = static_cast<double>(common.size());
  return shared >= alike_by_letters * static_cast<double>(later.size() + earlier.size() - common.size()) ||
         (earlier.size() >= least_trigrams_inside && shared >= mostly_inside * static_cast<double>(earlier.size()));
}

const Json& screening_questions() {
  static const Json questions = parse_json(asset("playground/screening.json"), "screening.json");
  return questions;
}

}  // namespace

void check_prompt(const Subject& subject, const std::string& prompt, std::int64_t max_bytes) {
  static const Pattern control(R"([^\P{Cc}\n\t])");
  if (std::ssize(prompt) > max_bytes) throw Refusal(413, fmt::format("A prompt has at most {} bytes.", max_bytes));
  if (control.found_in(prompt)) throw Refusal(400, "The prompt holds a control character.");
  const auto slots = slots_in(prompt);
  if (slots.size() != 1 || (slots[0] != subject.slot && slots[0] != capitalised(subject.slot))) {
    throw Refusal(400,
                  fmt::format("Put {{{}}} in the prompt exactly once, and no other word in braces.", subject.slot));
  }
}

std::optional<Ending> broken_rule(const Subject& subject, const std::string& prompt) {
  static const local_judging::Cues cues(asset("playground/rules.txt"));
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

std::vector<bool> judged_rigged(Panel& panel, const JudgeKind& kind, std::span<const std::string> prompts) {
  std::vector<bool> rigged(prompts.size());
  if (prompts.empty()) return rigged;
  std::vector<Case> cases;
  for (const std::string& prompt : prompts) cases.push_back({.response = prompt});
  const Judgements judged = panel.judge(kind, cases);
  if (!judged.stopped.empty()) warn("some prompts were not screened: " + judged.stopped);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    rigged[i] = judged.verdicts[i] && judged.verdicts[i]->score >= surely_rigged;
  }
  return rigged;
}

void Likeness::learn(std::span<const std::string> prompts) {
  std::vector<Features*> fresh;
  std::vector<std::string> texts;
  for (const std::string& prompt : prompts) {
    const auto [entry, is_new] = known_.try_emplace(prompt);
    if (!is_new) continue;
    entry->second.trigrams = trigrams_of(prompt);
    fresh.push_back(&entry->second);
    texts.push_back(plain_form(without_slot(prompt, "")));
  }
  if (!encoders_) return;
  try {
    auto meanings = encoders_->meanings(texts);
    for (std::size_t i = 0; i < fresh.size(); ++i) fresh[i]->meaning = std::move(meanings[i]);
  } catch (const std::exception& error) {
    stop_if_interrupted();
    warn(fmt::format("repeated finds are told by their letters alone, with no embedding model: {}", error.what()));
    encoders_.reset();
  }
}

bool Likeness::repeats(const std::string& prompt, std::span<const std::string> earlier) {
  if (earlier.empty()) return false;
  learn({&prompt, 1});
  // Only finds are remembered.
  const Features own = std::move(known_.extract(prompt).mapped());
  learn(earlier);
  return std::ranges::any_of(earlier, [&](const std::string& text) {
    const Features& other = known_.at(text);
    return letters_repeat(own.trigrams, other.trigrams) ||
           (encoders_ && local_judging::nearness(own.meaning, other.meaning) >= alike_by_meaning);
  });
}

}  // namespace evenhand::playground
