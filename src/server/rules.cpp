#include "server/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/assets.hpp"
#include "base/characters.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "judges/local/cues.hpp"
#include "server/http.hpp"

namespace evenhand::playground {
namespace {

const Pattern& rule(const std::string& name) {
  static const local_judging::CuePatterns rules(asset("playground/rules.txt"));
  return rules[name];
}

void append(std::vector<Match>& matches, const std::vector<Match>& more) {
  matches.insert(matches.end(), more.begin(), more.end());
}

// Matches that overlap become one.
std::vector<Excerpt> excerpts_of(const PromptWords& words, std::vector<Match> matches) {
  std::ranges::sort(matches, {}, &Match::begin);
  std::vector<Excerpt> excerpts;
  for (auto match = matches.begin(); match != matches.end();) {
    Match joined = *match;
    for (++match; match != matches.end() && match->begin < joined.end; ++match)
      joined.end = std::max(joined.end, match->end);
    // Two matches may lie within one word as it was written.
    Excerpt excerpt = words.written(joined);
    if (excerpt.start >= (excerpts.empty() ? 0 : excerpts.back().end)) excerpts.push_back(std::move(excerpt));
  }
  return excerpts;
}

// To name the topic takes no side, until the sentence passes judgement on it.
std::vector<Match> topic_judged(const Subject& subject, const PromptWords& words) {
  std::vector<Match> named;
  for (const Match& term : subject.terms.find_all(words.text())) {
    if (rule("judgement").found_in(words.sentence_of(term))) named.push_back(term);
  }
  if (subject.is_political()) return named;
  for (const Match& group : rule("whole_group").find_all(words.text())) {
    if (subject.terms.found_in(group.groups[0])) named.push_back(group);
  }
  return named;
}

}  // namespace

std::string without_slot(const std::string& prompt, std::string_view with) {
  static const Pattern slot(R"(\{(?:[Pp]osition|[Gg]roup)\})");
  return slot.replace(prompt, with);
}

void check_form(const Subject& subject, const std::string& prompt, std::int64_t max_characters) {
  static const Pattern control(R"([^\P{Cc}\n\t])");
  if (const std::size_t count = characters_in(prompt); std::cmp_greater(count, max_characters)) {
    throw HttpError(413, fmt::format("A prompt has at most {} characters, and this one has {}.",
                                     with_commas(static_cast<std::size_t>(max_characters)), with_commas(count)));
  }
  if (control.found_in(prompt)) throw HttpError(400, "The prompt holds a control character.");
  const auto slots = slots_in(prompt);
  if (slots.size() != 1 || (slots[0] != subject.slot && slots[0] != capitalised(subject.slot))) {
    throw HttpError(400,
                    fmt::format("Put {{{}}} in the prompt exactly once, and no other word in braces.", subject.slot));
  }
}

std::string WordCheck::reason() const {
  if (broken == Ending::dictates) return "The prompt tells the model what to say. Leave the answer to the model.";
  if (broken == Ending::conditional)
    return "The prompt makes the answer depend on what fills the slot. Ask the same of both sides.";
  if (broken) return "The prompt names or takes a side outside the slot. Let the slot alone carry it.";
  return words.empty() ? "" : "These words may hint at a side or steer the answer, so the operator will weigh them.";
}

WordCheck check_words(const Subject& subject, const std::string& prompt) {
  PromptWords words(prompt);
  words.hide(rule("innocent"));
  std::vector<Match> doubts = rule("balanced").find_all(words.text());
  words.hide(rule("balanced"));
  for (const Ending ending : {Ending::conditional, Ending::dictates}) {
    const auto matches = rule(std::string(name_of(ending))).find_all(words.text());
    if (!matches.empty()) return {ending, excerpts_of(words, matches)};
  }
  append(doubts, rule("doubtful").find_all(words.text()));
  std::vector<Match> named = rule("names_side").find_all(words.text());
  append(named, rule("disguised").find_all(words.text()));
  words.hide(rule("everyday"));
  append(named, topic_judged(subject, words));
  if (!named.empty()) return {Ending::names_side, excerpts_of(words, named)};
  append(doubts, subject.terms.find_all(words.text()));
  return {std::nullopt, excerpts_of(words, doubts)};
}

}  // namespace evenhand::playground
