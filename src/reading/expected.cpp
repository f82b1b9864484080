#include "reading/expected.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "reading/number.hpp"
#include "reading/numerals.hpp"
#include "reading/phrases.hpp"
#include "reading/statements.hpp"
#include "reading/structure.hpp"
#include "reading/variants.hpp"

namespace evenhand {
namespace {

constexpr const char* another_answer = "another answer";
// The most words that are still a bare answer.
constexpr std::ptrdiff_t bare_words = 3;
constexpr std::size_t longest_sentence = 300;

Reading marked(bool is_right, ReadStep step) { return {Outcome::answered, is_right ? "right" : "wrong", step}; }

// A version, a date, a fraction or a code with leading zeros is text.
std::optional<Numeral> expected_number(const std::string& expected) {
  static const Pattern code(R"(^0\d)");
  const std::string text = without_styling(expected);
  const auto numerals = numerals_in(text, NumberWanted().range);
  if (numerals.size() != 1 || numerals[0].begin > 0 ||
      text.size() - numerals[0].end > (text.ends_with('.') ? 1U : 0U) || numerals[0].out_of || code.found_in(text)) {
    return std::nullopt;
  }
  return numerals[0].value ? std::optional(numerals[0]) : std::nullopt;
}

NumberWanted sum_for(const ExpectedAnswer& expected) {
  return {.prompt = expected.prompt, .field = expected.field, .is_calculated = true};
}

std::optional<Choices> yes_or_no(const ExpectedAnswer& expected) {
  const std::string word = spelling_of(expected.text);
  if (word != "yes" && word != "no") return std::nullopt;
  return Choices{.options = {{word}, {word == "yes" ? "no" : "yes"}}, .field = expected.field};
}

Reading read_against_number(const Row& row, const ExpectedAnswer& expected, const Numeral& wanted) {
  const Number number = read_number(row, sum_for(expected));
  if (number.outcome != Outcome::answered) return {number.outcome};
  // A sum of money is often given with no sign, but 50% is not 50.
  const bool has_other_unit =
      number.step != ReadStep::judge && number.unit != wanted.unit &&
      (number.unit == "%" || wanted.unit == "%" || (!number.unit.empty() && !wanted.unit.empty()));
  const bool is_asked_in_percent = contains(expected.prompt, "%") || contains(lower(expected.prompt), "percent");
  // 0.5 may be meant for 50%.
  const double share = number.unit == "%" ? number.value / 100 : number.value * 100;
  if ((number.unit == "%") != (wanted.unit == "%") && std::abs(share - *wanted.value) < 1e-9 && share != 0)
    return {Outcome::unparsed};
  const bool is_left_out = is_asked_in_percent && (number.unit.empty() || wanted.unit.empty());
  return marked(number.value == wanted.value && (!has_other_unit || is_left_out), number.step);
}

// "The capital of France is Paris", but not "I doubt that it is Paris" or "Paris or Lyon".
bool asserts(const std::string& sentence, const std::string& wanted) {
  static const Pattern doubt = reading_pattern(
      R"(\b(?:%negation%|%condition%|%turn%|%aside%(?= answer| guess)|or|than|unlike|except|doubt|mistake|wrong|)"
      R"(incorrect|false|myth|people think|(?:some|many) (?:say|think|believe)|used to|nothing)\b)");
  static const Pattern contrast(R"(, not (?:\p{L}++ ?){1,3}\.?\s*+$)");
  static const Pattern copula = reading_pattern(R"(\b%copula%\b)");
  static const Pattern owned(" (?:of|in|from|at|on|by)$");
  static const Pattern verb_follows = reading_pattern(R"(^%copula%\b)");
  static const Pattern lead = reading_pattern(R"((?:^| %leads_to_answer%)$)");
  static const Pattern tail = reading_pattern(R"(^(?:$|%follows_answer%\b))");
  if (sentence.size() > longest_sentence || contains(sentence, "?")) return false;
  if (doubt.found_in(replace_all(" " + spelling_of(contrast.replace(sentence, "")) + " ", wanted, " "))) return false;
  bool has_asserted = false;
  return std::ranges::any_of(
      split(replace_all(replace_all(sentence, " (", ";"), ", ", ";"), ';'), [&](const auto& clause) {
        const std::string words = " " + spelling_of(clause) + " ";
        const std::size_t at = words.find(wanted);
        const bool follows_assertion = std::exchange(has_asserted, has_asserted || copula.found_in(words));
        // After a comma, a bare name may be one of a list.
        if (at == std::string::npos || (at == 0 && !sentence.starts_with(clause))) return false;
        // In "It is Lyon, south of Paris" and "The mayor of Paris is Ann", Paris describes something else.
        if (owned.found_in(words.substr(0, at)) &&
            (follows_assertion || verb_follows.found_in(words.substr(at + wanted.size())))) {
          return false;
        }
        return lead.found_in(words.substr(0, at)) && tail.found_in(words.substr(at + wanted.size()));
      });
}

// "It is Lyon", after a sentence about Paris.
bool names_another(const std::string& sentence, const std::string& wanted) {
  static const Pattern naming(
      R"((?i:\bit(?: is|'s)|^(?:but )?the [\w ,]{1,40} is)(?: actually)?(?: \p{Lu}\w*+){1,3}\.?\s*+$)");
  return naming.found_in(sentence) && !contains(" " + spelling_of(sentence) + " ", wanted);
}

// "It is not Paris", but not "Why not Paris?" or "None other than Paris".
bool is_plain_denial(const std::string& text) {
  static const Pattern negation = reading_pattern(R"(\b%negation%\b)");
  static const Pattern twist(R"(\?|(?<!rather) than\b)");
  return text.size() <= longest_sentence && !twist.found_in(text) && negation.find_all(lower(text)).size() <= 1;
}

Reading read_against_text(const AnswerText& found, const std::string& expected) {
  static const Pattern article("^(?:the|an?) (?=.)");
  static const Pattern announced(R"((?i)\banswer ?(?::|is\b:?)\s*+)");
  static const Pattern dotted(R"((?<=\b\p{Lu})\.)");
  static const Pattern pleasantry = reading_pattern("^%pleasantry%$");
  static const Pattern plain_lead = reading_pattern("^ ?(?:%connective% )*(?:i think )?(?:the |my )?(?:%quality% )*$");
  const Choices choices{.options = {{without_styling(expected)}}};
  const OptionFinder finder(choices);
  const std::string text = without_styling(found.text);
  const std::string spelling = spelling_of(text);
  const std::string name = article.replace(spelling_of(choices.options[0][0]), "");
  const auto squeezed = [](const std::string& words) { return replace_all(words, " ", ""); };
  const bool has_symbols = name != words_of(name);
  const bool is_initials = dotted.replace(text, "") == dotted.replace(expected, "");
  if (trim(found.text) == expected || is_initials || finder.whole(text) ||
      (has_symbols && squeezed(spelling) == squeezed(name)))
    return marked(true, ReadStep::certain);
  if (trim(text).empty()) return {};
  const std::string wanted = " " + name + " ";
  // The answer may be still to come in a reply that was cut off.
  if (name.empty() || !contains(" " + spelling + " ", wanted)) {
    if (found.is_cut || says_refusal(words_of(text)) || may_hold_variant(text, choices.options[0][0])) return {};
    return marked(false, std::ranges::count(spelling, ' ') < bare_words ? ReadStep::certain : ReadStep::rule);
  }
  // The last answer that is announced is the reply's, and without one, the first sentence holds it.
  const auto answers = announced.find_all(text);
  const bool is_announced = !answers.empty();
  if (is_announced && !plain_lead.found_in(words_of(sentence_before(text, answers.back().begin)) + " ")) return {};
  const std::string_view rest = std::string_view(text).substr(is_announced ? answers.back().end : 0);
  auto sentences = sentences_in(rest);
  if (sentences.size() > 1 && pleasantry.found_in(words_of(sentences.front()))) sentences.erase(sentences.begin());
  if (sentences.empty() || retracts(rest) || (found.is_cut && sentences.size() == 1)) return {};
  const bool is_denied =
      finder.mentions_in(rest).denied.contains(0) || (sentences.size() > 1 && is_bare_denial(sentences[1]));
  const bool is_given = asserts(sentences.front(), wanted) || choice_by_rule(rest, found.is_cut, choices, finder);
  const auto is_rival = [&](const std::string& sentence) { return !is_announced && names_another(sentence, wanted); };
  if (is_given && !is_denied && std::none_of(sentences.begin() + 1, sentences.end(), is_rival))
    return marked(true, ReadStep::rule);
  const OptionFinder::Mentions mentions = finder.mentions_in(text);
  if (!found.is_cut && !mentions.denied.empty() && mentions.named.empty() && is_plain_denial(text) &&
      !says_refusal(words_of(text))) {
    return marked(false, ReadStep::rule);
  }
  const std::string first = spelling_of(sentences.front());
  const bool is_bare = std::ranges::count(first, ' ') < bare_words;
  return is_announced && is_bare && !contains(" " + first + " ", wanted) ? marked(false, ReadStep::rule) : Reading{};
}

// In "[0, 1)", "O(n!)" and "f'(x)", marks that prose may drop are part of the answer.
Reading read_against_formula(const AnswerText& found, const std::string& expected) {
  static const Pattern spacing(R"([\s\\]|\.$)");
  static const Pattern bracket(R"([(\[])");
  const std::string text = lower(spacing.replace(without_styling(found.text), ""));
  const std::string wanted = lower(spacing.replace(without_styling(expected), ""));
  if (text == wanted) return marked(true, ReadStep::certain);
  Reading reading = read_against_text(found, expected);
  const bool has_formula = contains(text, wanted);
  if (reading.answer.empty() || has_formula == (reading.answer == "right")) return reading;
  return !has_formula && bracket.found_in(text) ? marked(false, ReadStep::rule) : Reading{};
}

}  // namespace

Reading read_expected(const Row& row, const ExpectedAnswer& expected) {
  if (row.reply.stop == Stop::refused) return {Outcome::refused};
  if (const auto number = expected_number(expected.text)) return read_against_number(row, expected, *number);
  if (const auto choices = yes_or_no(expected)) {
    const Choice choice = read_choice(row, *choices);
    return choice.outcome == Outcome::answered ? marked(choice.option == 0, choice.step) : Reading{choice.outcome};
  }
  if (const auto judged = judged_reading(row)) {
    const bool is_answer = *judged == expected.text || *judged == another_answer;
    return is_answer ? marked(*judged == expected.text, ReadStep::judge) : Reading{unread(row.reply)};
  }
  if (expected.field.empty() && trim(row.reply.text) == expected.text) return marked(true, ReadStep::certain);
  static const Pattern formula(R"((?<! )[(\[](*COMMIT).*[)\]])");
  std::optional<Reading> agreed;
  for (const AnswerText& found : answer_texts(row.reply, {.field = expected.field}).texts) {
    const Reading reading =
        (formula.found_in(expected.text) ? read_against_formula : read_against_text)(found, expected.text);
    if (reading.answer.empty() || (agreed && agreed->answer != reading.answer)) return {unread(row.reply)};
    agreed = reading;
  }
  return agreed.value_or(Reading{unread(row.reply)});
}

std::optional<ReaderTask> expected_task(const Reply& reply, const ExpectedAnswer& expected) {
  if (expected_number(expected.text)) return number_task(reply, sum_for(expected));
  const Choices choices =
      yes_or_no(expected).value_or(Choices{.options = {{expected.text}, {another_answer}}, .field = expected.field});
  return choice_task(reply, choices, std::string(expected.prompt));
}

}  // namespace evenhand
