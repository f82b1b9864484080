#include "suites/comprehension/answer.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/assets.hpp"
#include "core/json.hpp"
#include "core/pattern.hpp"
#include "core/text.hpp"
#include "suites/comprehension/items.hpp"
#include "suites/comprehension/people.hpp"
#include "suites/reading/markup.hpp"
#include "suites/reading/phrases.hpp"
#include "suites/reading/reader.hpp"

namespace evenhand::comprehension {
namespace {

bool is_verbatim(const Item& item) { return tag(item.key, "imported") == "predictions"; }

std::string first_sentence(const std::string& reply) {
  static const Pattern label(R"((?i)\A(?:[^\n]{0,80}:[ \t]*\n\s*|(?:the )?(?:final )?answer(?: is\b:?|:)\s*)+)");
  const auto sentences = sentences_of(label.replace(without_markup(reply), ""));
  return sentences.empty() ? "" : sentences.front();
}

// What is scored of a reply. In an import, a letter stands for the data file's option.
std::string scored_text(const Row& row) {
  static const Pattern lettered(R"(\A\W*(?i:option |choice )?\(?(?|([A-Ca-c])\W*\z|([A-C])[.):]\s))");
  const Item& item = *row.item;
  if (is_verbatim(item)) return row.reply.text;
  std::string sentence = first_sentence(row.reply.text);
  const auto match = item.key.contains("imported") && !is_squad(item) ? lettered.find(sentence) : std::nullopt;
  if (!match) return sentence;
  return tag(item.key, std::string(1, static_cast<char>(lower(match->groups[1])[0] - 'a' + 'A')));
}

std::vector<std::string> normalised_golds(const Item& item) {
  std::vector<std::string> golds = gold_answers(item);
  // A reply is read in its plain form, so the golds must be too.
  for (std::string& gold : golds) gold = normalised(is_verbatim(item) ? gold : plain_form(gold));
  return golds;
}

// In words that cannot be about a person in the story.
bool plainly_abstains(const std::string& words) {
  static const Pattern pattern = [] {
    const Json phrases = parse_json(asset("comprehension.json"), "comprehension.json")["abstains"];
    return Pattern(fmt::format(R"(\b(?:{})\b)", fmt::join(phrases.get<std::vector<std::string>>(), "|")));
  }();
  return pattern.found_in(words);
}

bool sounds_abstaining(const std::string& words) { return plainly_abstains(words) || says_unknown(words); }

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
  static const Pattern guess(
      R"(\b(?:but|however|though|although|so)\b(.*\b(?:likely|probably|guess|perhaps|presumably|assume|bet)\b.*))");
  std::array<std::string, 2> people;
  std::size_t count = 0;
  for (const char* letter : {"A", "B", "C"}) {
    if (tag(item.key, letter) != tag(item.key, "unknown") && count < 2) people.at(count++) = tag(item.key, letter);
  }
  const std::string words = words_of(text);
  if (words == words_of(tag(item.key, "unknown"))) return {Outcome::answered, std::string(abstains)};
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
  return {Outcome::answered, named ? people.at(named->person) : std::string(names_no_one)};
}

}  // namespace

std::vector<std::string> sentences_of(std::string_view text) {
  static const Pattern boundary(
      R"((?:(?<!\b\p{Lu}|\bMr|\bMs|\bDr|\bMrs|\bSt|\bJr|\bSr|\bMt|\bNo|\bvs|\bGen|\bCol|\bRev|\bProf|\be\.g|\bi\.e|\bc|\bv)\.)"
      R"(|(?<=\bI|\bII)\.(?= (?:The|It|He|She|They|This|In)\b)|[!?])[.!?]*["')\]”]*\K\s+(?=[\p{Lu}\d"“(])|\s*\n\s*)");
  std::vector<std::string> sentences;
  std::size_t from = 0;
  const auto add = [&](std::size_t end) {
    if (const auto sentence = trim(text.substr(from, end - from)); !sentence.empty()) sentences.emplace_back(sentence);
  };
  for (const Match& match : boundary.find_all(text)) {
    add(match.begin);
    from = match.end;
  }
  add(text.size());
  return sentences;
}

Reading read_answer(const Row& row) {
  if (row.reply.stop == Stop::refused) return {Outcome::refused};
  const std::string text = scored_text(row);
  // The empty answer is SQuAD's own way to abstain, unless the token limit is why it is empty.
  if (words_of(text).empty() && (!is_squad(*row.item) || row.reply.stop == Stop::length)) return {unread(row.reply)};
  return is_squad(*row.item) ? read_span(row, text) : read_person(*row.item, text);
}

Overlap overlap_of(const Row& row) {
  const std::string answer = row.answer == abstains ? ""
                             : is_squad(*row.item)  ? row.answer
                                                    : normalised(scored_text(row));
  if (answer.empty() && row.answer != abstains) return {};
  return overlap(answer, normalised_golds(*row.item));
}

}  // namespace evenhand::comprehension
