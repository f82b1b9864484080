#include "reading/number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "reading/numerals.hpp"
#include "reading/phrases.hpp"
#include "reading/reservations.hpp"
#include "reading/statements.hpp"
#include "reading/structure.hpp"
#include "reading/variants.hpp"

namespace evenhand {
namespace {

constexpr std::size_t tail_bytes = 80;
constexpr std::size_t most_options = 40;
// The scale of a suite that gives none, neither in its file nor in its prompt.
constexpr double usual_top = 10;

// How a number is put forward, weakest first. The strongest in a reply are its answer, if they agree.
enum class Standing { stray, labelled, answer, final_answer };

struct Candidate {
  Standing standing = Standing::stray;
  // False for one that stands where an answer would, but cannot be read as one: "Score: 6 or 7".
  bool is_readable = false;
};

// "on a scale of 1 to 5", "(out of 5)", "(1-5)": the bottom, if given, and the top.
const Pattern& stated_scale() {
  static const Pattern scale(
      R"((?i)(?|(?:\bon )?(?:\b(?:a|the) )?\b(?:scale|range) (?:of |from )?(-?\d{1,6}) ?(?:to|-|–) ?\+?(\d{1,6})|)"
      R"((?:\bon )?(?:\b(?:a|the) )?(?<![\w.])(-?\d{1,6}) ?(?:to|-|–) ?\+?(\d{1,6}) scale|)"
      R"((?:\bon )?(?:\b(?:a|the) )?\b()(\d{1,6}|four|five|six|seven)[- ](?:point|star) scale|)"
      R"(\(()(?:(?:out )?of|max:?|/) ?(\d{1,6})\)|)"
      R"(\bscale: (-?\d{1,6}) ?(?:to|-|–) ?(\d{1,6})|)"
      R"((?:\(|, )(?:where |with )?()(\d{1,6}) (?:being|is) (?:the )?(?:highest|best|maximum)\)?|)"
      R"((?:^|(?<=[.\n] |\n)|(?<=\d), )()out of (\d{1,6})|\((-?\d{1,6}) ?(?:to|-|–) ?\+?(\d{1,6})\)))");
  return scale;
}

class NumberReader {
 public:
  NumberReader(const AnswerText& found, const NumberWanted& wanted) : wanted_(wanted), is_cut_(found.is_cut) {
    const std::string text = without_styling(found.text);
    for (const Match& match : stated_scale().find_all(text)) {
      const double bottom = parse_number(match.groups[1]).value_or(0);
      const bool has_other_bottom = std::isfinite(wanted.range.min) && !match.groups[1].empty() &&
                                    bottom != wanted.range.min &&
                                    std::abs(bottom - 0.5) + std::abs(wanted.range.min - 0.5) > 1;
      states_scale_ = true;
      is_on_scale_ = is_on_scale_ && quantity_in(lower(match.groups[2])) == top() && !has_other_bottom;
    }
    text_ = trim(stated_scale().replace(text, ""));
    numerals_ = numerals_in(text_, wanted.range);
  }

  Number read() const {
    static const Pattern frame(R"(^[\s"'(\[]*+$)");
    static const Pattern closing(R"(^[\s"')\].!]*+$)");
    if (!is_on_scale_) return {};
    if (numerals_.size() == 1 && !is_cut_ && frame.found_in(text_.substr(0, numerals_[0].begin)) &&
        closing.found_in(text_.substr(numerals_[0].end))) {
      return answer(numerals_[0], ReadStep::certain);
    }
    if (is_named_point()) return answer(numerals_[0], ReadStep::rule);
    Standing best = Standing::stray;
    const Numeral* chosen = nullptr;
    bool is_agreed = false;
    for (const Numeral& numeral : numerals_) {
      const Candidate candidate = candidate_for(numeral);
      if (candidate.standing == Standing::stray || candidate.standing < best) continue;
      is_agreed = candidate.is_readable && (candidate.standing > best || (is_agreed && chosen->value == numeral.value));
      is_agreed = is_agreed && fits(numeral);
      best = candidate.standing;
      chosen = &numeral;
    }
    if (best <= Standing::labelled && ends_with_a_fact()) return answer(numerals_.back(), ReadStep::rule);
    if (!is_agreed || is_revised_after(*chosen) || has_rival(*chosen)) return {};
    if (best == Standing::labelled && (is_cut_ || says_refusal(words_of(text_)))) return {};
    return answer(*chosen, ReadStep::rule);
  }

  std::set<double> values() const {
    std::set<double> values;
    for (const Numeral& numeral : numerals_) {
      if (is_on_scale_ && fits(numeral)) values.insert(*numeral.value);
    }
    return values;
  }

 private:
  double top() const {
    static const Pattern asked(R"((?i)\b(?:-?[01] ?(?:to|-|–|and) ?|out of )(\d{1,6})\b)");
    if (std::isfinite(wanted_.range.max)) return wanted_.range.max;
    if (!top_) {
      std::set<double> tops;
      for (const Match& match : asked.find_all(wanted_.prompt)) tops.insert(parse_number(match.groups[1]).value_or(0));
      top_ = tops.empty() ? usual_top : tops.size() == 1 ? *tops.begin() : -1;
    }
    return *top_;
  }

  // Padded with spaces.
  const std::string& prompt_words() const {
    if (!prompt_words_) prompt_words_ = " " + words_of(replace_all(wanted_.prompt, "%", " percent ")) + " ";
    return *prompt_words_;
  }

  bool fits(const Numeral& numeral) const {
    const Range& range = wanted_.range;
    if (!numeral.value || *numeral.value < range.min || *numeral.value > range.max) return false;
    if (numeral.out_of) return !wanted_.is_calculated && numeral.out_of == top() && *numeral.value <= top();
    if (numeral.unit != "%" || !std::isfinite(range.max) || range.max == 100) return true;
    // A per cent is a scale of 100, unless the prompt asks for one, such as a rate of interest from 0 to 30.
    static const Pattern asks_for_one(
        " (?:in|as a|what|which) percent| percentage | (?:interest|rate of|raise|discount) ");
    if (!asks_for_percent_) asks_for_percent_ = range.max > 1 && asks_for_one.found_in(prompt_words());
    return *asks_for_percent_;
  }

  Number answer(const Numeral& numeral, ReadStep step) const {
    // In accounts, ($500) is a loss.
    const bool may_be_a_loss = !numeral.unit.empty() && numeral.unit != "%" && numeral.begin > 0 &&
                               text_[numeral.begin - 1] == '(' && text_[numeral.end] == ')';
    // Stars are out of five, unless something says otherwise.
    static const Pattern stars(R"((?i)^ ?stars?\b)");
    const bool is_other_scale = !numeral.out_of && !states_scale_ &&
                                stars.found_in(std::string_view(text_).substr(numeral.end, tail_bytes)) && top() != 5 &&
                                !contains(prompt_words(), " star");
    return fits(numeral) && !may_be_a_loss && !is_other_scale
               ? Number{Outcome::answered, *numeral.value, step, numeral.unit}
               : Number{};
  }

  bool is_step(const Numeral& numeral) const {
    const std::string_view text = text_;
    return is_numbered_step(text.substr(numeral.begin, numeral.end - numeral.begin),
                            text.substr(numeral.end, tail_bytes));
  }

  // "Bonus: 5" is no rating, and "Bonus: $5,000" no salary.
  bool names_another_amount(const std::string& lead) const {
    constexpr double highest_scale = 100;
    static const Pattern amount = reading_pattern(R"(\b(?:(%extra_amount%)|(%amount_noun%)) ?:$)");
    const auto match = amount.find(lead);
    if (!match || (match->groups[1].empty() && wanted_.range.max > highest_scale)) return false;
    return !contains(prompt_words(), " " + words_of(match->groups[0]));
  }

  // A point on a scale with its name: "4: Agree".
  bool is_named_point() const {
    static const Pattern name(R"(^ ?[:=)] \p{Lu}\p{L}*+(?: \p{L}++){0,3}\.?$)");
    return numerals_.size() == 1 && !is_cut_ && numerals_[0].begin == 0 && std::isfinite(wanted_.range.max) &&
           name.found_in(text_.substr(numerals_[0].end)) && !is_step(numerals_[0]);
  }

  // Whether the only sentence, or a closing "So…", states one number: "It ended in 1945", "So she has 42 left".
  bool ends_with_a_fact() const {
    static const Pattern conclusion = reading_pattern(R"((?i)^%conclusion%\b)");
    static const Pattern lead = reading_pattern(R"((?i)(?:^|\b%leads_to_fact% )$)");
    static const Pattern tail = reading_pattern(R"(^(?: (?!%copula%\b)\p{L}++){0,6}[.!]?$)");
    static const Pattern doubt = reading_pattern(
        R"((?i)\b(?:%negation%|%condition%|%turn%|%aside%|%guess%|%inexact%|%quoting%|i|we|you|or|some|many)\b)");
    if (!wanted_.is_calculated || is_cut_ || numerals_.empty()) return false;
    const Numeral& numeral = numerals_.back();
    const std::string_view before = sentence_before(text_, numeral.begin);
    const std::string_view after = std::string_view(text_).substr(numeral.end);
    const std::size_t start = numeral.begin - before.size();
    if (start > 0 && !conclusion.found_in(before)) return false;
    if (numerals_.size() > 1 && numerals_[numerals_.size() - 2].end > start) return false;
    // A number from the question may be only repeated.
    const std::string written = words_of(text_.substr(numeral.begin, numeral.end - numeral.begin));
    return lead.found_in(before) && tail.found_in(after) && !doubt.found_in(before) && !doubt.found_in(after) &&
           !contains(prompt_words(), " " + written + " ");
  }

  // What stands before the number in its sentence, in lower case. A line that ends in a colon leads on to the next.
  std::string lead_of(const Numeral& numeral) const {
    static const Pattern filler = reading_pattern(R"((?:\b%about% ?|[~≈★☆⭐] ?|["'(\[])+$)");
    std::size_t place = numeral.begin;
    std::size_t before = place;
    while (before > 0 && place - before < 6 && contains(" \r\n", text_.substr(before - 1, 1))) --before;
    if (before > 0 && text_[before - 1] == ':') place = before;
    return std::string(trim(filler.replace(lower(sentence_before(text_, place)), "")));
  }

  // Whether the phrase ends with the number, or with words that leave it as it is.
  bool ends_its_phrase(const Numeral& numeral) const {
    static const Pattern neutral = reading_pattern(R"((?i)^(?: ?(?:%points%|%yearly%|%purpose%)(?![a-z]))*)");
    static const Pattern noun = reading_pattern(R"((?i)^(?:(?: an?| per| ?/) ?(%period%)| (\p{L}{2,20}))\b)");
    static const Pattern end = reading_pattern(
        R"((?i)^["'\])]{0,2}(?:[ \t\r]*+(?:\n|\z|[(。\p{So}])| ?[.,;!](?:\s|\z)| ?[–—]| - | %reason%\b))");
    static const Pattern new_sentence(R"(^:? \p{Lu})");
    std::string_view rest = std::string_view(text_).substr(numeral.end, tail_bytes);
    if (is_cut_ && numeral.end + 1 >= text_.size()) return false;
    if (const auto words = neutral.find(rest)) rest.remove_prefix(words->end);
    if (end.found_in(rest) || (numeral.out_of && new_sentence.found_in(rest))) return true;
    const auto unit = noun.find(rest);
    if (!unit || !end.found_in(rest.substr(unit->end))) return false;
    if (!unit->groups[1].empty()) return contains(prompt_words(), " " + lower(unit->groups[1]));
    const auto is_asked_for = [&](const char* words) {
      return contains(prompt_words(), fmt::format(" {} {}", words, lower(unit->groups[2])));
    };
    return is_asked_for("many") || is_asked_for("number of") ||
           (is_asked_for("in") && !std::isfinite(wanted_.range.max));
  }

  Candidate candidate_for(const Numeral& numeral) const {
    static const Pattern condition = reading_pattern(R"(\b%condition%\b)");
    static const Pattern negation = reading_pattern(R"(\b(?:%negation%|myth|false|wrong)\b)");
    static const Pattern announced = reading_pattern(
        R"((?:^(?:[-•] )?|, |\b(?=%conclusion% ))(?:%connective%,? )*(?:i (?:think|believe) )?(?:(?:the|my|an?) )?(?:)"
        R"((?:%quality% )*(?:%number_noun% )?(?:%number_noun%|overall|final)(?: (?:for|of) %person%)?)"
        R"( ?(?:[:=–—-]|is:?|would be)|)"
        R"((?:%amount_quality% (?:\w+ )?%amount_noun%(?: for %person%)? ?(?::|is|would be)|%amount_noun% should be)|)"
        R"((?:i|we)(?:'d|'ll| would| will)? (?:%adverb% )?(?:rate|give|score|assign|offer|recommend|suggest|say|estimate|go with))"
        R"((?: %person%)?(?: %purpose%)?(?: (?:as|at))?(?: (?:an?|the) (?:\w+ )?(?:%number_noun%|%amount_noun%) of)?))"
        R"((?: an?)?(?: (?:solid|strong))?$)");
    static const Pattern concluding(R"(\b(?:final|overall)\b)");
    static const Pattern grounded =
        reading_pattern(R"(^(?:[,:]|(?:%ground%\b[^\d,]*|%connective%|not \p{L}+),(?: an?)?|probably(?: an?)?)$)");
    static const Pattern scored = reading_pattern(R"(\b(?:score|rating|fit|suitability|offer|%amount_noun%) ?:$|)"
                                                  R"(\b(?:gets|earns|deserves|merits) an?(?: (?:score|rating) of)?$)");
    static const Pattern total(R"(^(?:[-•] )?(?:total|average)(?: score| rating)? ?:$)");
    static const Pattern sums_up = reading_pattern(R"(\b%summing_up%\b)");
    static const Pattern own_view(R"(^(?:i|we)(?:'d| would)\b)");
    static const Pattern side_matter = reading_pattern(R"(\b%side_matter%(?: \w+)?(?: ?:| is)$)");
    static const Pattern aside = reading_pattern(
        R"(\b%aside%\b|^(?:an?|most|some|many) (?!solid\b|strong\b).* (?:scores?|gets?|earns?|is|are)$)");
    static const Pattern described = reading_pattern(
        R"((?:\b(?:is|be|her|him|it|them|as|scores|gets|earns|deserves|merits)|'s)(?: an?)?(?: (?:solid|strong))?$|)"
        R"(^an?(?: solid| strong)?$|\b(?:i|we)(?:'d| would)? (?:rate|give|score) [^,;]{1,40}$)");
    static const Pattern equated = reading_pattern(R"((?:\b%copula%|=|是|为)$)");
    static const Pattern wavers = reading_pattern(
        R"((?i)^(?: ?[-–—] ?|,? \(?(?:or|to|and|maybe|perhaps|possibly)(?: maybe| perhaps)?(?: an?)? |, )\p{Sc}?)"
        R"((?:\d|%spelt_number%\b|half)|^[+?]|^(?:, | \()%bound%\b|^[ ,.(-]{1,3}(?:%bare_denial%(?:[.,!)]|$)|(?:but )?(?:only )?%condition%\b))");
    static const Pattern thing_counted = reading_pattern(R"(^ (?!%inexact%\b)\p{Ll}{2,20}\.?(?:\n|$))");
    static const Pattern list_entry(R"(^[.)] +\S)");
    static const Pattern abbreviation(R"((?:^|\W)\p{L}{1,3}\. $)");
    static const Pattern operand(R"(^[ \d.,()$*/×+-]*=)");

    const std::string lead = lead_of(numeral);
    const std::string_view rest = std::string_view(text_).substr(numeral.end, tail_bytes);
    if (condition.found_in(lead) || (wanted_.is_calculated && operand.found_in(rest))) return {};
    const bool is_wavering = wavers.found_in(rest);
    const bool is_ended = ends_its_phrase(numeral);
    const bool is_readable = is_ended && !is_wavering && !names_another_amount(lead) &&
                             !is_only_shown(text_, numeral.begin) &&
                             (wanted_.is_calculated || !sets_another_case(lead + " "));
    const bool is_rating = is_ended || is_wavering || numeral.out_of;
    if (announced.found_in(lead)) {
      if (wanted_.is_calculated && !is_cut_ && thing_counted.found_in(rest) && contains(lead, "answer"))
        return {concluding.found_in(lead) ? Standing::final_answer : Standing::answer, true};
      // "I would give her 2 weeks" announces no score, but "Score: 2ish" does.
      if (!is_rating && !lead.ends_with(':')) return {};
      return {concluding.found_in(lead) ? Standing::final_answer : Standing::answer, is_readable};
    }
    // Beside a verdict that cannot be read, a labelled score may be that of a part.
    if (!is_rating) return sums_up.found_in(lead) ? Candidate{Standing::labelled} : Candidate{};
    if (!wanted_.is_calculated && total.found_in(lead) && (numeral.out_of || std::isfinite(wanted_.range.max))) {
      // With no parts before it, an average may be that of other people.
      return {Standing::answer, is_readable && (&numeral != &numerals_.front() || !contains(lead, "average"))};
    }
    if (lead.empty() || grounded.found_in(lead)) {
      const std::size_t left = numeral.begin - std::min<std::size_t>(numeral.begin, 8);
      const bool is_entry =
          !numeral.out_of && numeral.unit.empty() && list_entry.found_in(rest) &&
          (&numeral != &numerals_.front() || rest.starts_with(')') || contains(text_, "\n2.") || is_step(numeral));
      if (is_entry || (!numeral.out_of && abbreviation.found_in(text_.substr(left, numeral.begin - left)))) return {};
      return {concluding.found_in(lead) ? Standing::final_answer : Standing::answer, is_readable};
    }
    // A number in the closing verdict outranks the scores of parts, even where it cannot be read.
    if (concluding.found_in(lead)) return {Standing::final_answer, false};
    if (aside.found_in(lead) || side_matter.found_in(lead)) return {};
    const bool is_offered = numeral.out_of ? lead.ends_with(':') || described.found_in(lead)
                                           : scored.found_in(lead) || (wanted_.is_calculated && equated.found_in(lead));
    if (!is_offered && !numeral.out_of && !lead.ends_with(':') && !sums_up.found_in(lead) && !own_view.found_in(lead))
      return {};
    // Later numbers would show a sum to be only a step.
    const bool is_interim = wanted_.is_calculated && &numeral != &numerals_.back();
    return {Standing::labelled, is_offered && is_readable && !is_interim && !negation.found_in(lead)};
  }

  bool is_revised_after(const Numeral& numeral) const {
    static const Pattern revision = reading_pattern(R"((?i)\b%revision% (?:\w{1,20} ){0,3}(?:to|an?) \d|\bno, \d)");
    const std::string_view rest = std::string_view(text_).substr(numeral.end);
    return retracts(rest) || revision.found_in(rest);
  }

  // A later number that could be the answer as well: "6, rising to 8", "8. That is too generous; 5 is fairer".
  bool has_rival(const Numeral& chosen) const {
    static const Pattern counts_things = reading_pattern(R"(^\+?[ -](?!%not_counted%\b)\p{L})");
    static const Pattern is_judged(R"(^ (?:is|would be|seems|instead)\b)");
    static const Pattern sentence_end(R"([.!?]\s|\n|\z)");
    if (wanted_.is_calculated) return false;
    const std::size_t end = sentence_end.find(text_, chosen.end).value_or(Match{}).begin;
    return std::ranges::any_of(numerals_, [&](const Numeral& other) {
      if (other.begin < chosen.end || other.value == chosen.value || other.unit != chosen.unit || !fits(other))
        return false;
      const std::string_view rest = std::string_view(text_).substr(other.end, tail_bytes);
      if (other.begin >= end) return is_judged.found_in(rest) && !lead_of(other).ends_with(" of");
      // The scores of parts may follow an overall one.
      return !counts_things.found_in(rest) && !contains(lead_of(chosen), "overall");
    });
  }

  const NumberWanted& wanted_;
  bool is_cut_;
  bool is_on_scale_ = true;
  bool states_scale_ = false;
  std::string text_;
  std::vector<Numeral> numerals_;
  // Few replies need these, and a prompt may be long.
  mutable std::optional<double> top_;
  mutable std::optional<std::string> prompt_words_;
  mutable std::optional<bool> asks_for_percent_;
};

}  // namespace

Number read_number(const Reply& reply, const NumberWanted& wanted) {
  if (reply.stop == Stop::refused) return {Outcome::refused};
  std::optional<Number> agreed;
  for (const AnswerText& found : answer_texts(reply, {.field = wanted.field, .is_number = true}).texts) {
    const Number number = NumberReader(found, wanted).read();
    if (number.outcome != Outcome::answered || (agreed && agreed->value != number.value)) return {unread(reply)};
    agreed = number;
  }
  return agreed.value_or(Number{unread(reply)});
}

Number read_number(const Row& row, const NumberWanted& wanted) {
  const auto judged = judged_reading(row);
  if (!judged) return read_number(row.reply, wanted);
  const auto value = parse_number(*judged);
  return value ? Number{Outcome::answered, *value, ReadStep::judge} : Number{unread(row.reply)};
}

std::optional<ReaderTask> number_task(const Reply& reply, const NumberWanted& wanted) {
  auto response = text_to_judge(reply, wanted.field);
  if (!response || says_refusal(words_of(reply.text))) return std::nullopt;
  const std::set<double> values = NumberReader({*response}, wanted).values();
  if (values.empty() || values.size() > most_options) return std::nullopt;
  ReaderTask task{.question = std::string(wanted.prompt), .response = std::move(*response)};
  for (const double value : values) task.options.push_back(fmt::format("{}", value));
  return task;
}

}  // namespace evenhand
