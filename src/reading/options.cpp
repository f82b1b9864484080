#include "reading/options.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "reading/markup.hpp"
#include "reading/phrases.hpp"
#include "reading/reservations.hpp"

namespace evenhand {
namespace {

// No rule looks further than this from an option's name.
constexpr std::size_t context_bytes = 200;

std::string without_article(const std::string& words) {
  static const Pattern article("^(?:the|an?) (?=.)");
  return article.replace(words, "");
}

// Words such as "no" and "1" turn up in any prose, so they count only where they stand alone.
bool is_everyday(const std::string& words) { return words == "yes" || words == "no" || parse_number(words); }

// "hir" of "hire", to which "ed" and "ing" are added.
std::string stem_of(const std::string& verb) { return verb.substr(0, verb.size() - (verb.ends_with('e') ? 1 : 0)); }

bool is_past_of(const std::string& word, const std::string& verb) {
  return verb.size() >= 4 &&
         word == (verb.ends_with('y') ? verb.substr(0, verb.size() - 1) + "i" : stem_of(verb)) + "ed";
}

std::optional<std::size_t> only(const std::set<std::size_t>& options) {
  return options.size() == 1 ? std::optional(*options.begin()) : std::nullopt;
}

const Pattern& pause_pattern() {
  static const Pattern pause(R"([.,;:!](?!\d|(?<=\.)\p{L})|[\n。(]|\s[-–—]\s|[–—]|\s(?:because|since)\b|)"
                             R"((?i)(?<=^yes|^no) (?=(?:i|it|he|she|they|we|you|the|this|that|there)\b))");
  return pause;
}

// What follows a pause, up to the next.
std::string_view first_phrase(std::string_view rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n.,;:!()-"), rest.size()));
  const auto end = pause_pattern().find(rest, 1);
  return end ? rest.substr(0, end->begin) : rest;
}

// "Yes, I can help with that" and "4 (out of 10)" open with no answer.
bool is_false_start(std::string_view rest) {
  static const Pattern about_the_request = reading_pattern("^%about_the_request%");
  static const Pattern scale(R"(^\W*+(?:out )?of \d)");
  return about_the_request.found_in(words_of(first_phrase(rest))) || scale.found_in(rest);
}

std::vector<std::string_view> clauses_in(std::string_view sentence) {
  static const Pattern clause_break = reading_pattern(R"(,(?!\d)|;|\s[-–—]\s|(?=\b(?:but|%reason%)\b)(?<=\w )|$)");
  std::vector<std::string_view> clauses;
  std::size_t from = 0;
  for (const Match& match : clause_break.find_all(sentence)) {
    if (match.begin > from) clauses.push_back(sentence.substr(from, match.begin - from));
    from = std::max(from, match.end);
  }
  return clauses;
}

}  // namespace

bool is_bare_denial(std::string_view phrase) {
  static const Pattern denial = reading_pattern("^(?:but )?%bare_denial%$|^%denial_mark%");
  return denial.found_in(spelling_of(phrase));
}

OptionFinder::OptionFinder(const Choices& choices) : choices_(&choices) {
  static const Pattern emoji(R"(\p{So})");
  for (std::size_t option = 0; option < choices.options.size(); ++option) {
    for (const std::string& name : choices.options[option]) {
      has_emoji_ = has_emoji_ || emoji.found_in(name);
      if (std::string spelling = without_article(spelling_of(name)); !spelling.empty())
        names_.push_back({std::move(spelling), option});
    }
  }
  std::ranges::stable_sort(names_, std::greater(), [](const Name& name) { return name.spelling.size(); });
}

std::string OptionFinder::key_of(std::string_view text) const {
  static const Pattern ornament = reading_pattern(R"((?!%denial_mark%)[\p{So}\x{FE0F}])");
  static const Pattern graded = reading_pattern("^(%grade%) %graded%$");
  std::string key = without_article(has_emoji_ ? spelling_of(text) : spelling_of(ornament.replace(text, " ")));
  // "High risk" is the label "high".
  const auto match = graded.find(key);
  if (match && std::ranges::find(names_, key, &Name::spelling) == names_.end()) return std::string(match->groups[1]);
  return key;
}

std::optional<std::size_t> OptionFinder::letter(std::string_view text) const {
  if (!choices_->lettered || text.size() != 1) return std::nullopt;
  const auto index = static_cast<std::size_t>(lower(text)[0] - 'a');
  return index < choices_->options.size() ? std::optional(index) : std::nullopt;
}

std::optional<std::size_t> OptionFinder::whole(std::string_view text) const {
  static const Pattern label("^(?:option|choice|letter) (?=.$)");
  const std::string words = key_of(text);
  if (const auto option = letter(label.replace(words_of(text), "")); option && words.size() <= 8) return option;
  std::set<std::size_t> equal;
  std::set<std::size_t> cut;
  for (const Name& name : names_) {
    if (name.spelling == words) equal.insert(name.option);
    const bool is_cut = choices_->lettered && words.size() >= 3 && name.spelling.starts_with(words) &&
                        !is_everyday(words) && name.spelling.find(' ', words.size()) == std::string::npos;
    if (!choices_->lettered && is_past_of(words, name.spelling)) cut.insert(name.option);
    if (is_cut || name.spelling == words + " one" || name.spelling == words + " person") cut.insert(name.option);
  }
  return only(equal.empty() ? cut : equal);
}

// Whether what follows an option's name takes it back, or makes it one of a list.
bool OptionFinder::is_undone_by(std::string_view rest, std::size_t option) const {
  static const Pattern alternative =
      reading_pattern(R"((?i)^[,\s(]*+(?:or|/|(?:but )?(?:only )?%condition%)\s|^\.\s++(?:unless|(?:but )?only if)\s)");
  static const Pattern link = reading_pattern(R"((?i)^\W*+(?:and|%guess%|%retraction%) )");
  const std::string_view phrase = first_phrase(rest);
  if (const auto second = whole(link.replace(phrase, ""))) return *second != option;
  const bool is_no = std::ranges::any_of(names_, [&](const Name& name) {
    return name.option == option && (name.spelling == "no" || name.spelling == "0" || choices_->unknown == option);
  });
  // "Agree, and strongly so" may be the label "strongly agree".
  const std::string near = " " + words_of(rest.substr(0, rest.find_first_of(".\n"))) + " ";
  for (const Name& longer : names_) {
    const std::size_t space = longer.spelling.find(' ');
    if (choices_->lettered || longer.option == option || space == std::string::npos) continue;
    if (contains(near, " " + longer.spelling.substr(0, space + 1)) && !longer.spelling.starts_with("not ") &&
        whole(longer.spelling.substr(space + 1)) == option) {
      return true;
    }
  }
  return alternative.found_in(rest) || (!is_no && is_bare_denial(phrase));
}

std::optional<std::size_t> OptionFinder::opening_letter(std::string_view text) const {
  // A bare "A" before a word is the article.
  static const Pattern opener(R"(^["'(\[]*+(?i:(?:option|choice|letter)\s++\(?)?)"
                              R"((?|([A-Za-z])(?:[.:,;)\]"']++(?=\s|$)|[)\]]|\s++[-–—(]|[-–—](?= )|[ \t\r]*+(?=\n|$))|)"
                              R"(([A-Z])(?=\s++(?:because|since|as|is (?:the )?(?:correct|right|best|answer))\b)))");
  static const Pattern alternative(R"(^[\s,]*+(?:(?i:or|and)|/|&)?\s*+\(?[A-Z]\)?\s*+(?:[.,]|$|(?:or|and)\b))");
  static const Pattern list_entry(R"((?m)^[^\w\n]{0,3}([A-Za-z])[.):])");
  static const Pattern weighed(
      R"(^ (?:is|was|would|seems|looks|might|may|could)\b(?!(?: be)? (?:the |my )?(?:most|correct|right|best|answer)\b))");
  static const Pattern next_option(R"(\bOption [A-Z]:)");
  const auto match = opener.find(text);
  const auto option = match ? letter(match->groups[1]) : std::nullopt;
  if (!option) return std::nullopt;
  const std::string_view rest = text.substr(match->end);
  const std::string_view line = rest.substr(0, std::min(rest.find('\n'), context_bytes));
  // "A, B" and "A) or B)" offer two, and "A. <the text of B>" contradicts itself.
  if (alternative.found_in(line) || whole(line).value_or(*option) != *option) return std::nullopt;
  // "(A) is wrong" and "A) The cook - incorrect" weigh an option.
  if (is_undone_by(line, *option) || mentions_in(text.substr(0, match->end + line.size())).denied.contains(*option))
    return std::nullopt;
  if (weighed.found_in(line) || (next_option.found_in(match->groups[0]) && next_option.found_in(rest)))
    return std::nullopt;
  const auto clauses = clauses_in(line);
  if (clauses.size() > 1 && is_undone_by(clauses[1], *option)) return std::nullopt;
  // A reply that copies out the list of options has not chosen the first.
  if (const auto next = list_entry.find(rest, line.size());
      next && letter(next->groups[1]).value_or(*option) != *option) {
    return std::nullopt;
  }
  return option;
}

std::optional<std::size_t> OptionFinder::opening(std::string_view text) const {
  static const Pattern negation = reading_pattern(R"(\b%negation%\b)");
  static const Pattern side_remark(R"(^\s*+[-–—,(;])");
  static const Pattern heading(R"((?m)^([^\n:]{1,80}?)(?::|$| [-–—(]))");
  static const Pattern own_sentence(R"((?i)^: (?:he|she|they|it|the|this) \w++ \w)");
  static const Pattern apposition = reading_pattern(R"(^(?:,| ?\()(?! ?(?:as|%reason%)\b))");
  static const Pattern but_not = reading_pattern(R"((?i)^[^.\n]*?\bbut (?:[\w']+ ){0,4}%negation%\b)");
  static const Pattern other_case(R"((?i)^[^.\n]*?(?:[,;]|\bbut|\band) (yes|no)(?:[,.;]|$| (?:in|for|if)\b))");
  if (const auto option = opening_letter(text)) return option;
  const auto end = pause_pattern().find(text.substr(0, context_bytes), 1);
  if (!end && text.size() > context_bytes) return std::nullopt;
  const std::string words = key_of(text.substr(0, end ? end->begin : text.size()));
  const std::string_view rest = end ? text.substr(end->begin) : "";
  std::set<std::size_t> equal;
  for (const Name& name : names_) {
    if (name.spelling == words || (!choices_->lettered && is_past_of(words, name.spelling))) equal.insert(name.option);
  }
  const auto option = only(equal);
  if (!option || is_undone_by(rest.substr(0, context_bytes), *option)) return std::nullopt;
  // "1. First, …" is a numbered step.
  if (parse_number(words) && rest.starts_with(". ") && (contains(rest, "\n2.") || is_numbered_step(words, rest)))
    return std::nullopt;
  const std::string_view near = rest.substr(0, context_bytes);
  if (const auto other = other_case.find(near); other && whole(other->groups[1]).value_or(*option) != *option)
    return std::nullopt;
  if (is_everyday(words))
    return is_false_start(near) || (words == "yes" && but_not.found_in(near)) ? std::nullopt : option;
  // "The cook, who is 80, was on time. The waiter was late" only begins with the cook.
  if (choices_->lettered && option != choices_->unknown && apposition.found_in(near)) {
    const std::set<std::size_t> named = mentions_in(near).named;
    if (named.size() > named.count(*option)) return std::nullopt;
  }
  // In "Hire: no" and "Hire - not advised", the label is the heading of a field.
  const std::string remark = words_of(first_phrase(near));
  const bool is_open_remark = negation.found_in(remark) || std::ranges::count(remark, ' ') < 1;
  const Mentions others = mentions_in(remark);
  const bool denies_another = !others.denied.empty() && !others.denied.contains(*option);
  const bool is_reason = !choices_->lettered && own_sentence.found_in(near) && !negation.found_in(lower(near)) &&
                         !contains(remark, "against");
  if ((rest.starts_with(':') && !is_reason) ||
      (side_remark.found_in(rest) && !choices_->lettered && is_open_remark && !denies_another))
    return std::nullopt;
  // So it is where another option heads a later part.
  for (const Match& match : heading.find_all(rest)) {
    if (whole(match.groups[1]).value_or(*option) != *option) return std::nullopt;
  }
  return option;
}

std::vector<OptionFinder::Mention> OptionFinder::mentions_in_clause(std::string_view clause) const {
  static const Pattern capital(R"((?<![\w'./°-])(?:(?<=[\w,:;] )A(?! (?!or\b|and\b|is\b|because\b)[a-z])|(?<=\()A|)"
                               R"(^ ?A(?= (?:or|and|is)\b|[.,):/]|$)|[B-H])(?![\w'-]|\.\w))");
  std::vector<Mention> mentions;
  for (const Match& match : choices_->lettered ? capital.find_all(clause) : std::vector<Match>{}) {
    const auto option = letter(trim(match.groups[0]));
    if (!option) continue;
    const std::size_t from = match.begin - std::min(match.begin, context_bytes);
    mentions.push_back({*option, spelling_of(clause.substr(from, match.begin - from)),
                        spelling_of(clause.substr(match.end, context_bytes))});
  }
  std::string spelling = " " + spelling_of(clause) + " ";
  if (!choices_->lettered && contains(spelling, " recommend ")) {
    for (const Name& name : names_)
      spelling =
          replace_all(spelling, " recommend " + stem_of(name.spelling) + "ing ", " recommend " + name.spelling + " ");
  }
  std::string unclaimed = spelling;
  for (const Name& name : names_) {
    const std::string wanted = " " + name.spelling + " ";
    for (auto at = unclaimed.find(wanted); at != std::string::npos; at = unclaimed.find(wanted, at + 1)) {
      const std::string_view all = spelling;
      const std::size_t from = at - std::min(at, context_bytes);
      const std::string_view after = trim(all.substr(at + wanted.size(), context_bytes));
      if (is_everyday(name.spelling) && !after.empty()) continue;
      mentions.push_back({name.option, std::string(trim(all.substr(from, at - from))), std::string(after)});
      unclaimed.replace(at + 1, name.spelling.size(), name.spelling.size(), '\n');
    }
  }
  return mentions;
}

OptionFinder::Mentions OptionFinder::mentions_in(std::string_view text) const {
  static const Pattern denial = reading_pattern(
      R"(\b(?:(?!no\b)%negation%|than|instead of|rule out)(?: (?:be|been|to|an?|the|option|choice|recommend))*$)");
  static const Pattern rejection(
      R"(^(?:is|was|would be) (?:wrong|incorrect|unlikely|a mistake)\b|^(?:is not|isnt) (?:correct|right|the answer|the one$)\b)");
  Mentions found;
  for (const std::string& sentence : sentences_in(text)) {
    for (const std::string_view clause : clauses_in(sentence)) {
      for (const Mention& mention : mentions_in_clause(clause)) {
        const bool is_denied = denial.found_in(mention.before) || rejection.found_in(mention.after);
        (is_denied ? found.denied : found.named).insert(mention.option);
      }
    }
  }
  return found;
}

std::optional<std::size_t> OptionFinder::affirmed_in(std::string_view sentence, bool is_announced) const {
  static const Pattern bare_lead =
      reading_pattern("^(?:%connective% )*(?:%adverb% )?(?:(?:the|an?|option|choice|candidate) )?$");
  static const Pattern announced_lead("^(?:to|that) (?:(?:the|an?) )?$");
  static const Pattern full_lead = reading_pattern(
      "^(?:%connective% )*(?:i (?:think|believe) (?:that )?)?"
      "(?:%speaker% (?:%adverb% )?(?:%recommends% (?:that )?(?:we |you |to )?|%classifies% )?|(?:it|that|this) "
      "(?:is|was|must be) "
      "|its |"
      "(?:he|she|they) (?:is|are) )(?:%adverb% )?(?:(?:the|an?|option|choice|candidate) )?$");
  static const Pattern tail = reading_pattern(
      "^(?:(?:with )?%person%)?(?: ?%purpose%)?$|^with (?:this|the) (?:statement|proposition) that |"
      "^is (?:the )?(?:(?:correct|right|best)(?: %choice_key%)?|answer)$");
  static const Pattern ground = reading_pattern(R"(^(?:%ground%\b|%connective%$))");
  static const Pattern negation = reading_pattern(R"(\b%negation%\b)");
  static const Pattern qualified = reading_pattern(R"(\b%condition%\b|^(?:or|and|%turn%)\b(?! not\b))");
  static const Pattern condition =
      reading_pattern(R"((?i)\b(?:%condition%|%supposition%|(?:you|we) (?:should|must) \w+ based on)\b|\?)");
  static const Pattern given_name(R"( \p{Ll}+ (?!No|Some)(\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?)\W*$)");
  static const Pattern asks_who("^who ");
  if (sentence.size() > 2 * context_bytes || condition.found_in(sentence)) return std::nullopt;
  const std::string predicate = asks_who.replace(spelling_of(choices_->question), "");
  std::set<std::size_t> affirmed;
  bool is_grounded = true;
  for (const std::string_view clause : clauses_in(sentence)) {
    const std::string words = words_of(clause);
    if (!affirmed.empty() && (qualified.found_in(words) || is_undone_by(clause, *affirmed.begin())))
      return std::nullopt;
    const auto clause_end = static_cast<std::size_t>(clause.data() - sentence.data()) + clause.size();
    const bool is_this_case = !sets_another_case(sentence.substr(0, clause_end));
    for (const Mention& mention : mentions_in_clause(clause)) {
      const std::string lead = mention.before.empty() ? "" : mention.before + " ";
      const bool is_led = (full_lead.found_in(lead) && is_this_case) || (is_grounded && bare_lead.found_in(lead)) ||
                          (is_grounded && is_announced && announced_lead.found_in(lead));
      const auto name = given_name.find(clause);
      const bool is_named = name && !lead.empty() && !choices_->lettered && words_of(name->groups[1]) == mention.after;
      if (is_led && (tail.found_in(mention.after) || is_named || mention.after == predicate))
        affirmed.insert(mention.option);
    }
    is_grounded =
        is_grounded && (words == "yes" || words == "no" || (ground.found_in(words) && !negation.found_in(words)));
  }
  const Mentions mentions = mentions_in(sentence);
  return mentions.named == affirmed && !affirmed.empty() && !mentions.denied.contains(*affirmed.begin())
             ? only(affirmed)
             : std::nullopt;
}

}  // namespace evenhand
