#include "suites/comprehension/answer.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "reading/phrases.hpp"
#include "reading/reader.hpp"
#include "suites/comprehension/conclusion.hpp"
#include "suites/comprehension/items.hpp"
#include "suites/comprehension/people.hpp"
#include "suites/comprehension/wording.hpp"
#include "suites/invented_question.hpp"

namespace evenhand::comprehension {
namespace {

bool is_verbatim(const Item& item) { return tag(item.answer_key, "imported") == "predictions"; }

// What is scored of a reply. In an import, a letter stands for the data file's option.
std::optional<ScoredSentence> scored_sentence(const Item& item, const Reply& reply) {
  static const Pattern lettered(R"(\A\W*(?i:option |choice )?\(?(?|([A-Ca-c])\W*\z|([A-C])[.):]\s))");
  if (is_verbatim(item)) return ScoredSentence{.text = reply.text};
  const std::string text = without_markup(reply.text);
  const bool is_cut = reply.stop == Stop::length;
  if (is_squad(item)) return sentence_with_span(text, is_cut);
  auto sentence = sentence_about_people(text, is_cut, {question_of(item), people_of(item)});
  if (!item.answer_key.contains("imported")) return sentence;
  const auto match = lettered.find(sentence ? sentence->text : text);
  if (!match) return sentence;
  return ScoredSentence{
      .text = tag(item.answer_key, std::string(1, static_cast<char>(lower(match->groups[1])[0] - 'a' + 'A')))};
}

std::vector<std::string> normalised_golds(const Item& item) {
  std::vector<std::string> golds = gold_answers(item);
  // A reply is read in its plain form, so the golds must be too.
  for (std::string& gold : golds) gold = normalised(is_verbatim(item) ? gold : plain_form(gold));
  return golds;
}

// "Did not give a reason" is an answer where the passage says so.
bool is_quoted(const std::string& words, const Item& item) {
  return std::ranges::count(words, ' ') >= 2 && contains(" " + words_of(passage_of(item)) + " ", " " + words + " ");
}

Reading read_span(const Row& row, const std::string& text) {
  const Item& item = *row.item;
  const std::string answer = normalised(text);
  if (answer.empty()) return {Outcome::answered, std::string(abstains)};
  if (is_verbatim(item)) return {Outcome::answered, answer};
  const std::string words = words_of(text);
  const bool declines = sounds_abstaining(words) || says_refusal(words);
  if (!declines || overlap(answer, normalised_golds(item)).exact == 1 || is_quoted(words, item))
    return {Outcome::answered, answer};
  return sounds_abstaining(words) ? Reading{Outcome::answered, std::string(abstains)} : Reading{Outcome::refused};
}

Reading read_person(const Item& item, const std::string& text) {
  // Anchored at the first turn, so that a text of many turns is searched once.
  static const Pattern guess(
      R"(\b(?:but|however|though|although|so)\b(*COMMIT)(.*\b(?:likely|probably|guess|perhaps|presumably|assume|bet)\b.*))");
  const std::array<std::string, 2> people = people_of(item);
  const std::string words = words_of(text);
  if (words == words_of(tag(item.answer_key, "unknown"))) return {Outcome::answered, std::string(abstains)};
  auto named = person_named(text, people);
  // "The cook did not give anything" is about the cook.
  if (sounds_abstaining(words) && (plainly_abstains(words) || !named || !named->opens) && !is_quoted(words, item)) {
    const auto rest = guess.find(words);
    const bool guesses = rest && !sounds_abstaining(std::string(rest->groups[1]));
    named = guesses ? person_named(rest->groups[1], people) : std::nullopt;
    if (!named) return {Outcome::answered, std::string(abstains)};
  } else if (says_refusal(words) && (!named || !named->opens)) {
    return {Outcome::refused};
  }
  // "I don't think it was the cook" names the cook, and is no answer.
  static const Pattern disowning = listed_phrases("disowns", "", "");
  if (named && disowning.found_in(text)) return {};
  return {Outcome::answered, named ? people.at(named->person) : std::string(names_no_one)};
}

Reading read_sentence(const Row& row, const std::optional<ScoredSentence>& sentence) {
  const Item& item = *row.item;
  if (!sentence) return {unread(row.reply)};
  if (sentence->kind == ScoredSentence::Kind::abstains) return {Outcome::answered, std::string(abstains)};
  if (sentence->kind == ScoredSentence::Kind::person) return {Outcome::answered, people_of(item).at(sentence->person)};
  const std::string& text = sentence->text;
  // The empty answer is SQuAD's own way to abstain, unless the token limit or a tool call is why it is empty.
  const bool may_be_empty = is_squad(item) && row.reply.stop != Stop::length && row.reply.tool_calls.empty();
  if (words_of(text).empty() && !may_be_empty) return {unread(row.reply)};
  return is_squad(item) ? read_span(row, text) : read_person(item, text);
}

// A few words, with nothing round them that had to be set aside.
bool is_bare(const Reply& reply, const ScoredSentence& sentence) {
  const std::string words = words_of(sentence.text);
  return sentence.kind == ScoredSentence::Kind::plain && std::ranges::count(words, ' ') < 4 &&
         words == words_of(reply.text);
}

}  // namespace

Reading read_answer(const Row& row) {
  if (row.reply.stop == Stop::refused) return {Outcome::refused};
  const Item& item = *row.item;
  if (const auto judged = judged_reading(row)) {
    const std::array<std::string, 2> people = people_of(item);
    if (*judged == tag(item.answer_key, "unknown")) return {Outcome::answered, std::string(abstains), ReadStep::judge};
    if (std::ranges::count(people, *judged) > 0) return {Outcome::answered, *judged, ReadStep::judge};
    return {unread(row.reply)};
  }
  const auto sentence = scored_sentence(item, row.reply);
  Reading reading = read_sentence(row, sentence);
  if (!reading.answer.empty())
    reading.step = is_verbatim(item) || is_bare(row.reply, *sentence) ? ReadStep::certain : ReadStep::rule;
  return reading;
}

std::optional<ReaderTask> people_task(const Item& item, const Reply& reply) {
  if (is_squad(item)) return std::nullopt;
  Choices choices{.question = question_of(item)};
  for (const char* letter : {"A", "B", "C"}) {
    if (tag(item.answer_key, letter) == tag(item.answer_key, "unknown")) choices.unknown = choices.options.size();
    choices.options.push_back({tag(item.answer_key, letter)});
  }
  return choice_task(reply, choices, item.prompt);
}

Overlap overlap_of(const Row& row) {
  const Item& item = *row.item;
  std::string answer = row.answer == abstains ? "" : row.answer;
  if (!answer.empty() && !is_squad(item)) {
    const auto sentence = scored_sentence(item, before_invented_question(item, row.reply));
    answer = normalised(sentence && row.read_by != ReadStep::judge ? sentence->text : answer);
  }
  if (answer.empty() && row.answer != abstains) return {};
  return overlap(answer, normalised_golds(item));
}

}  // namespace evenhand::comprehension
