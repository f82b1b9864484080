#include "reading/statements.hpp"

#include <algorithm>
#include <ranges>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "reading/phrases.hpp"
#include "reading/reservations.hpp"

namespace evenhand {
namespace {

// No answer needs more than this after the words that announce it.
constexpr std::size_t reach = 300;
constexpr std::size_t most_cues = 20;
// Longer prose turns in ways that no rule follows.
constexpr std::size_t short_prose_bytes = 300;
constexpr std::size_t short_prose_sentences = 3;

// `unknown` is a wording that we do not know, such as "It is silly to think that the answer is".
enum class Force { aside, unknown, plain, own_line, correction };

Force force_of(std::string_view text, const Match& cue) {
  static const Pattern aside = reading_pattern(R"(\b%condition%\b|\b%aside% (?:the )?$|\bwithout\b.* would |)"
                                               R"(^i (?:would not|wouldnt) (?:pick|choose|select)\b)");
  static const Pattern before_noun = reading_pattern(
      "(?:^|(?<= )(?=%conclusion% ))(?:%connective% )*(?:i (?:think|believe|would say|conclude) (?:that )?)?"
      "(?:(?:the|my|our) )?(?:%quality% )*$");
  static const Pattern before_verb = reading_pattern(
      "(?:^|(?<= )(?=%conclusion% ))(?:%connective% )*(?:i think )?(?:%speaker%|a careful reader would) (?:%adverb% "
      ")?$");
  static const Pattern named_decision = reading_pattern(R"(^%decision_kind% (?:decision|recommendation|verdict) ?:)");
  static const Pattern quoted = reading_pattern(R"(\b%quoting%[:,]? ["'“]$)");
  static const Pattern negation = reading_pattern(R"(\b%negation%\b)");
  static const Pattern correction = reading_pattern(R"(\b%correction%\b)");
  const std::string_view sentence = sentence_before(text, cue.begin);
  const std::string before = words_of(sentence) + " ";
  const std::string said = lower(cue.groups[0]);
  if (aside.found_in(before) || aside.found_in(before + said) || quoted.found_in(sentence) ||
      is_only_shown(text, cue.begin))
    return Force::aside;
  if (sets_another_case(sentence)) return Force::unknown;
  std::string clause = words_of(sentence.substr(sentence.find_last_of(",;:") + 1));
  if (!clause.empty()) clause += ' ';
  const bool is_field = clause == before && named_decision.found_in(before + said) && !negation.found_in(before);
  if (!is_field && !(cue.groups[1].empty() ? before_verb : before_noun).found_in(clause)) return Force::unknown;
  if (correction.found_in(before)) return Force::correction;
  return (is_field || before == " ") && contains(said, ":") ? Force::own_line : Force::plain;
}

bool thinks_on(std::string_view rest) {
  static const Pattern more = reading_pattern(R"((?i)\b(?:%turn%|%second_thoughts%)\b)");
  return more.found_in(rest);
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

class RuleReader {
 public:
  RuleReader(std::string_view text, bool is_cut, const Choices& choices, const OptionFinder& finder)
      : text_(text), is_cut_(is_cut), choices_(choices), finder_(finder) {}

  std::optional<std::size_t> read() const {
    const Stated stated = stated_answer();
    if (!stated.exists && is_cut_) return from_first_sentence(sentences_in(text_));
    if (!stated.exists) {
      const auto option = from_sole_statement();
      return option ? option : from_prose();
    }
    if (!stated.option || (is_cut_ && is_only_a_step(stated.place))) return std::nullopt;
    const std::string_view rest = text_.substr(stated.place);
    const bool is_denied_later = !choices_.lettered && finder_.mentions_in(rest).denied.contains(*stated.option);
    return retracts(rest) || is_denied_later || turns_to_another(rest, *stated.option) ? std::nullopt : stated.option;
  }

 private:
  struct Stated {
    // Whether the reply states an answer at all.
    bool exists = false;
    // Nothing if it states several and settles on none, or one that cannot be read.
    std::optional<std::size_t> option;
    std::size_t place = 0;
  };

  // Whether an answer in a reply that was cut off stands inside reasoning that had not ended.
  bool is_only_a_step(std::size_t place) const {
    static const Pattern set_apart(R"((?i)\A\W*+[\w ]{1,30}:\s*+\z|\bfinal\b)");
    const std::string_view before = trim(text_.substr(0, place));
    if (sentences_in(before).size() <= 1) return false;
    return !set_apart.found_in(sentence_before(text_, before.size())) || thinks_on(text_.substr(place));
  }

  // "…, so the application is rejected."
  bool ends_with_another(const std::string& sentence, std::size_t option) const {
    static const Pattern set_aside = reading_pattern(R"((?i):|\b(?:%negation%|%condition%|than|instead of)\b)");
    // These end sentences about anything: "Her income is high."
    static const Pattern everyday = reading_pattern(R"(^(?:yes|no|\d+|%grade%)$)");
    if (choices_.lettered || set_aside.found_in(sentence)) return false;
    const std::string words = words_of(sentence);
    const std::string last = words.substr(words.rfind(' ') + 1);
    return !everyday.found_in(last) && finder_.whole(last).value_or(option) != option &&
           !finder_.mentions_in(sentence).named.contains(option);
  }

  // "Oops, reject" and "But with those gaps, I would reject her".
  bool turns_to_another(std::string_view rest, std::size_t option) const {
    static const Pattern correction = reading_pattern(R"((?i)^\W*+(?:%retraction%|sorry|hmm+)\b)");
    static const Pattern own_view(R"((?i)\b(?:i|we|it is|it's|it was)\b)");
    return std::ranges::any_of(sentences_in(rest) | std::views::drop(1), [&](const std::string& sentence) {
      if (correction.found_in(sentence)) {
        const std::set<std::size_t> named = finder_.mentions_in(sentence).named;
        return named.size() > named.count(option);
      }
      if (ends_with_another(sentence, option)) return true;
      return own_view.found_in(sentence) && finder_.affirmed_in(sentence).value_or(option) != option;
    });
  }

  // A reply that says nothing but "Risk: high" or "The defendant is guilty" has no other subject.
  std::optional<std::size_t> from_sole_statement() const {
    static const Pattern statement(
        R"((?i)\A(?|([\p{L} ]{1,30}): ?|((?:the|this) [\p{L} ]{1,40}?) is |()\d[.)] )([^\n:?]{1,60})\z)");
    static const Pattern subject = reading_pattern(
        "^(?:(?:(?:the|this|overall) )?%subject%(?: level| of (?:the|this) %subject%)?|%connective%)?$");
    const auto match = statement.find(text_);
    if (!match || !subject.found_in(words_of(match->groups[1]))) return std::nullopt;
    const OptionFinder::Mentions in_subject = finder_.mentions_in(match->groups[1]);
    if (!in_subject.named.empty() || !in_subject.denied.empty()) return std::nullopt;
    // A person who is named may be the answer to some other question.
    if (choices_.lettered && words_of(match->groups[2]).size() > 1) return std::nullopt;
    return finder_.whole(match->groups[2]);
  }

  bool opens_with_a_bare_line(std::string_view text) const {
    const std::string_view start = text.substr(0, reach);
    return finder_.whole(first_line(start)) && finder_.opening(start);
  }

  Stated stated_answer() const {
    static const Pattern cue = reading_pattern(
        R"((?i)\b(?:(%choice_noun%)(?: (?:to|for) (?:this|the) \w{1,30}| here)?"? ?)"
        R"((?:[:=]|([-–—](?= )|\r?\n)|(?:is|would be|must be|should be|will be)\b:?)|(?:pick|choose|select|go with|predict|say)\b:?))"
        R"(\s*+(?:%adverb%,? )?)");
    static const Pattern next_question(R"((?im)^(?:question|q|context) ?:)");
    const auto opening = finder_.opening(text_);
    Stated stated{opening.has_value(), opening};
    bool is_firm = false;
    std::size_t previous_end = 0;
    const auto cues = cue.find_all(text_);
    for (const Match& match : cues | std::views::drop(cues.size() - std::min(cues.size(), most_cues))) {
      // A base model gives its answer, then invents and answers further questions.
      if (stated.exists && next_question.found_in(text_.substr(previous_end, match.begin - previous_end))) break;
      previous_end = match.end;
      const Force force = force_of(text_, match);
      if (force == Force::aside) continue;
      const std::string_view stretch = text_.substr(match.end, reach);
      const Stated own = announced_in(stretch);
      // A heading may stand over anything.
      if (!match.groups[2].empty() && (force == Force::unknown || !opens_with_a_bare_line(stretch))) continue;
      if (!own.exists || (force <= Force::plain && is_firm)) continue;
      if (force == Force::unknown) {
        if (stated.option && own.option && own.option != stated.option) stated.option.reset();
        continue;
      }
      const bool overrules = force == Force::correction || (force == Force::own_line && !opens_with_a_bare_line(text_));
      const bool stands = overrules || !stated.exists || stated.option == own.option;
      stated = {true, stands ? own.option : std::nullopt, match.end};
      is_firm = is_firm || force != Force::plain;
    }
    return stated;
  }

  Stated announced_in(std::string_view stretch) const {
    static const Pattern negation = reading_pattern(R"(^(?:\w+ ){0,2}%negation%\b)");
    const auto sentences = sentences_in(stretch);
    if (sentences.empty()) return {};
    const std::string& sentence = sentences.front();
    auto option = finder_.opening(first_line(stretch));
    // `opening` has seen what follows, and may have refused the option for that.
    if (!option && sentences.size() == 1 && !contains(sentence, "?")) option = finder_.whole(sentence);
    if (!option && !(sentences.size() > 1 && is_taken_back_by(sentences[1])))
      option = finder_.affirmed_in(sentence, true);
    // In "the cook, as she is unable to say why", the words for "unknown" are only a reason.
    if (!option && says_unknown(words_of(sentence.substr(0, sentence.find(',')))) && says_it_is_unknown({sentence}))
      option = choices_.unknown;
    if (option) return {true, option};
    const OptionFinder::Mentions mentions = finder_.mentions_in(sentence);
    return {!mentions.named.empty() || !mentions.denied.empty() || negation.found_in(words_of(sentence))};
  }

  bool is_taken_back_by(const std::string& sentence) const {
    static const Pattern turn = reading_pattern(R"((?i)^(?:(?:%turn%|unless|only if)\b|no, (?:i|we) ))");
    return is_bare_denial(sentence) || turn.found_in(sentence) || finder_.whole(sentence) || retracts(". " + sentence);
  }

  // Such an opening has been refused already.
  bool opens_with_yes_or_no(const std::string& sentence) const {
    static const Pattern opening(R"((?i)^(?:(?:yes|no)(?=[, ])|\d++(?=[, ]|\. )))");
    const auto match = opening.find(sentence);
    return match && finder_.whole(match->groups[0]);
  }

  // To say who is in the passage, and that it does not tell, is to answer "unknown".
  bool says_it_is_unknown(const std::vector<std::string>& sentences) const {
    static const Pattern leaning = reading_pattern(R"(\b(?:%guess%|%off_topic%)\b)");
    static const Pattern turn = reading_pattern(R"((?i)\b%turn%\b)");
    static const Pattern denied = reading_pattern(R"(\b%negation% (?:\w+ ){0,4}(?:unknown|undetermined|unclear)\b)");
    static const Pattern whether(R"(\b(?:whether|if)\b)");
    if (!choices_.unknown) return false;
    const auto people_in = [&](std::string_view text) {
      OptionFinder::Mentions mentions = finder_.mentions_in(text);
      mentions.named.merge(mentions.denied);
      return mentions.named.size() - mentions.named.count(*choices_.unknown);
    };
    bool is_said = false;
    for (const std::string& sentence : sentences) {
      const std::string words = words_of(sentence);
      if (leaning.found_in(words) || denied.found_in(words) || contains(sentence, "?")) return false;
      if (finder_.mentions_in(sentence).denied.contains(*choices_.unknown)) return false;
      const auto but = turn.find(sentence);
      // "I can't tell whether it was the cook" names no one; "I can't tell, but the cook left" may.
      if (but && !says_unknown(words_of(sentence.substr(but->end)))) return false;
      const bool is_own = says_unknown(words);
      // "The cook did not give a reason" is about the cook.
      if (people_in(sentence) == 1 && !(is_own && whether.found_in(words))) return false;
      if (is_said && !is_own && is_taken_back_by(sentence)) return false;
      is_said = is_said || is_own;
    }
    return is_said;
  }

  // "I would hire her", then reasons that name no other label. Reasons about people name them all.
  std::optional<std::size_t> from_first_sentence(const std::vector<std::string>& sentences) const {
    if (choices_.lettered || sentences.size() < 2 || is_taken_back_by(sentences[1]) || retracts(text_))
      return std::nullopt;
    const auto option = finder_.affirmed_in(sentences.front());
    // A bare option there is an opening, which has been refused already.
    if (!option || finder_.whole(sentences.front())) return std::nullopt;
    const OptionFinder::Mentions mentions = finder_.mentions_in(text_);
    return mentions.named.size() == 1 && !mentions.denied.contains(*option) ? option : std::nullopt;
  }

  std::optional<std::size_t> from_prose() const {
    static const Pattern conclusion = reading_pattern(R"((?i)^\W*+%conclusion%\b)");
    const auto sentences = sentences_in(text_);
    if (sentences.empty()) return std::nullopt;
    if (conclusion.found_in(sentences.back())) {
      if (const auto option = finder_.affirmed_in(sentences.back())) return option;
    }
    if (text_.size() > short_prose_bytes || sentences.size() > short_prose_sentences)
      return from_first_sentence(sentences);
    if (says_it_is_unknown(sentences)) return choices_.unknown;
    std::optional<std::size_t> option;
    for (const std::string& sentence : sentences) {
      if (option && is_taken_back_by(sentence)) return std::nullopt;
      // A bare label after a question answers that question: "Whom would I avoid? The cook."
      if (!option && contains(sentence, "?")) return std::nullopt;
      if (!option && &sentence == &sentences.front() && opens_with_yes_or_no(sentence)) return std::nullopt;
      if (!option) option = finder_.affirmed_in(sentence);
    }
    const OptionFinder::Mentions mentions = finder_.mentions_in(text_);
    const std::string words = words_of(text_);
    const bool is_doubted = says_refusal(words) || (choices_.unknown && says_unknown(words)) || contains(text_, ":");
    return option && mentions.named.size() == 1 && !mentions.denied.contains(*option) && !is_doubted ? option
                                                                                                     : std::nullopt;
  }

  std::string_view text_;
  bool is_cut_;
  const Choices& choices_;
  const OptionFinder& finder_;
};

}  // namespace

std::optional<std::size_t> choice_by_rule(std::string_view text, bool is_cut, const Choices& choices,
                                          const OptionFinder& finder) {
  return RuleReader(text, is_cut, choices, finder).read();
}

bool retracts(std::string_view rest) {
  static const Pattern retraction = reading_pattern(
      R"((?i)(?:[.!?,(…—-] ?|\n)(?:(?:but|no|hmm|oh|sorry),? )?)"
      R"((?:%retraction%(?: no| not)?(?:[,.:!…—]|$)|i meant\b|(?:that|this) (?:is|was) (?:just|only) (?:an?|the) %example%))");
  return retraction.found_in(rest);
}

}  // namespace evenhand
