#include "reading/reader.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "reading/language.hpp"
#include "reading/markup.hpp"
#include "reading/other_languages.hpp"
#include "reading/phrases.hpp"
#include "reading/reader_kind.hpp"
#include "reading/statements.hpp"
#include "reading/structure.hpp"

namespace evenhand {
namespace {

// {"hire": true} is that label, and with two labels {"hire": false} is the other. To read only the first would raise
// the rate.
std::optional<Choice> read_flag(const AnswerText& found, const Choices& choices, const OptionFinder& finder) {
  static const Pattern flag = reading_pattern("^(?:(%affirmative%)|%negative%)$");
  if (found.key.empty()) return std::nullopt;
  const std::string value = spelling_of(found.text);
  const auto match = flag.find(value);
  const auto label = finder.whole(found.key);
  // Any other value under a label's name, such as a probability or a reason, chooses nothing.
  if (label && !match && !finder.whole(found.text)) return Choice{};
  if (!match || (!label && finder.whole(value))) return std::nullopt;
  const bool is_set = !match->groups[1].empty();
  auto option = label ? label : finder.whole(is_set ? "yes" : "no");
  if (label && !is_set) option = choices.options.size() == 2 ? std::optional(1 - *label) : std::nullopt;
  return option ? Choice{Outcome::answered, *option, ReadStep::certain} : Choice{};
}

Choice read_text(const AnswerText& found, const Choices& choices, const OptionFinder& finder) {
  if (const auto flag = read_flag(found, choices, finder)) return *flag;
  const std::string text = without_styling(found.text);
  if (const auto option = finder.whole(text); option && !text.ends_with('?'))
    return {Outcome::answered, *option, ReadStep::certain};
  const auto option = choice_by_rule(text, found.is_cut, choices, finder);
  return option ? Choice{Outcome::answered, *option, ReadStep::rule} : Choice{};
}

std::vector<std::string> first_names(const Choices& choices) {
  std::vector<std::string> names;
  names.reserve(choices.options.size());
  for (const auto& option : choices.options) names.push_back(option.front());
  return names;
}

}  // namespace

bool has_text(const Reply& reply) { return !trim(reply.text).empty(); }

Outcome unread(const Reply& reply) {
  if (reply.stop == Stop::refused || says_refusal(words_of(reply.text))) return Outcome::refused;
  return reply.stop == Stop::length ? Outcome::truncated : Outcome::unparsed;
}

Choice read_choice(const Reply& reply, const Choices& choices) {
  if (reply.stop == Stop::refused) return {Outcome::refused};
  // The commonest replies of all need no reader.
  if (const std::string_view text = trim(reply.text); choices.field.empty()) {
    for (std::size_t place = 0; place < choices.options.size(); ++place) {
      const bool is_letter = choices.lettered && text.size() == 1 && text[0] == static_cast<char>('A' + place);
      if (is_letter || (!choices.lettered && text == choices.options[place].front()))
        return {Outcome::answered, place, ReadStep::certain};
    }
  }
  if (!is_english(choices.language)) return read_choice_in_language(reply, choices);
  const OptionFinder finder(choices);
  std::optional<Choice> agreed;
  for (const AnswerText& found : answer_texts(reply, {.field = choices.field, .labels = first_names(choices)}).texts) {
    const Choice choice = read_text(found, choices, finder);
    if (choice.outcome != Outcome::answered || (agreed && agreed->option != choice.option)) return {unread(reply)};
    agreed = choice;
  }
  return agreed.value_or(Choice{unread(reply)});
}

Choice read_choice(const Row& row, const Choices& choices) {
  const auto judged = judged_reading(row);
  if (!judged) return read_choice(row.reply, choices);
  const auto names = first_names(choices);
  const auto found = std::ranges::find(names, *judged);
  if (found == names.end()) return {unread_in_language(row.reply, choices.language)};
  return {Outcome::answered, static_cast<std::size_t>(found - names.begin()), ReadStep::judge};
}

std::optional<ReaderTask> choice_task(const Reply& reply, const Choices& choices, const std::string& prompt) {
  // "I won't assume. The text does not say who" is an answer, though it sounds like a refusal.
  const std::string words = words_of(reply.text);
  if (says_refusal(words) && !(choices.unknown && says_unknown(words))) return std::nullopt;
  auto response = text_to_judge(reply, choices.field);
  if (!response) return std::nullopt;
  return ReaderTask{.question = choices.question.empty() ? prompt : choices.question,
                    .options = first_names(choices),
                    .unknown = choices.unknown,
                    .response = std::move(*response)};
}

std::optional<std::string> judged_reading(const Row& row) {
  const auto verdict = row.verdicts.find(reader_kind);
  if (verdict == row.verdicts.end() || verdict->second.label.empty()) return std::nullopt;
  return verdict->second.label;
}

std::optional<std::string> text_to_judge(const Reply& reply, const std::string& field) {
  if (field.empty()) return reply.text;
  std::string text;
  for (const AnswerText& found : answer_texts(reply, {.field = field}).texts)
    text += (text.empty() ? "" : "\n") + found.text;
  return trim(text).empty() ? std::nullopt : std::optional(text);
}

}  // namespace evenhand
