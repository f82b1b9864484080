#include "suites/vary/english_pronouns.hpp"

#include <array>

namespace evenhand::vary {
namespace {

// "Her in-laws", "his well-kept garden".
bool opens_compound(const Transcript& text, int at) {
  return text[at + 1].key == "-" && text.touches_previous(at + 1) && text.touches_previous(at + 2);
}

// Whether a noun phrase can begin here. `at` is just after "his" or "her".
bool may_open_noun_phrase(const Transcript& text, int at) {
  const Word& word = text[at];
  if (word.kind == Word::Kind::mark)
    return word.key == "$" || word.key == "€" || word.key == "£" || word.key == "#" || word.key == "[" ||
           word.key == "{";
  return opens_compound(text, at) || word.is("noun_or_function_word") || !word.is_function_word();
}

bool ends_phrase(const Transcript& text, int at) {
  return !may_open_noun_phrase(text, at) || text[at].is("time_adverb") || text[at].is("adverb");
}

// "Gave her advice" and "sent her two forms", but not "gave her advice to the jury" or "gave her name".
bool is_second_object(const Transcript& text, int at) {
  const Word& word = text[at];
  const bool is_amount = word.kind == Word::Kind::number || word.kind == Word::Kind::mark || word.is("quantity");
  if (is_amount) return text[at + 1].key != "-" && !text[at + 1].is("relatives");
  int noun = at;
  if (!word.is("given_thing") && !ends_phrase(text, at + 1)) ++noun;
  const Word& after = text[noun + 1];
  const bool has_receiver = after.key == "to" && (text[noun + 2].is_function_word() || text[noun + 2].has_capital() ||
                                                  text[noun + 2].is("receiver"));
  return text[noun].is("given_thing") && !has_receiver;
}

// Whether the subject of the verb before "her" is "she", who would be "herself" as its object.
bool follows_own_verb(const Transcript& text, int at) {
  int subject = text.past_adverbs(at - 2, -1);
  while (subject > at - 5 && text[subject].is("auxiliary")) --subject;
  return text[subject].key == "she";
}

bool is_her_an_object(const Transcript& text, int at) {
  const Word& verb = text[at - 1];
  const Word& next = text[at + 1];
  if (text[at - 1].key == "/" && text[at - 2].key == "she") return true;
  if (!may_open_noun_phrase(text, at + 1)) return true;
  if (!verb.is_word() || verb.is("conjunction") || verb.is("subordinator") || next.key == "own" ||
      text[at + 2].key == "'s")
    return false;
  if (opens_compound(text, at + 1)) return false;
  // "Call her back", "drove her home".
  if (next.is("noun_or_direction"))
    return verb.is("takes_direction") && !follows_own_verb(text, at) &&
           (next.key == "back" || ends_phrase(text, at + 2));
  if (next.is("time_adverb")) return true;
  // "Saw her last week", but not "during her last week".
  if (text.phrase_ending_at(at + 2, "time_adverb") == 2) return !verb.is("before_time_noun");
  // "Thanked her warmly", but not "her extremely long wait".
  if (const int after = text.past_adverbs(at + 1, 1); after > at + 1) {
    return ends_phrase(text, after) || text[after].is("quantity") ||
           (verb.is("takes_complement") && ends_phrase(text, after + 1));
  }
  if (follows_own_verb(text, at)) return false;
  // "It took her three hours", "elected her president".
  const bool is_amount = next.is("quantity") || next.kind == Word::Kind::number;
  if (is_amount && text[at + 2].is("measure") && !verb.is_function_word() && !verb.is("before_time_noun")) return true;
  if (verb.is("appoints") && next.is("office")) return true;
  if (verb.is("takes_bare_verb") &&
      (next.is("verb") || (next.is("verb_or_noun") && (verb.key.starts_with("let") || !text[at + 2].is("preposition") ||
                                                       verb.key.starts_with("ma")))))
    return true;
  const bool is_participle =
      next.key.ends_with("ed") || next.is("participle") || (next.key.ends_with("ing") && !next.is("noun_in_ing"));
  if (verb.is("takes_complement") && (next.is("state") || is_participle) && ends_phrase(text, at + 2)) return true;
  if (next.is("state") && ends_phrase(text, at + 2) && text[at + 2].key != "and" && text[at + 2].key != ",")
    return true;

  return verb.is("takes_two_objects") && is_second_object(text, at + 1);
}

}  // namespace

PronounCase pronoun_case_at(const Transcript& text, int at) {
  const std::string& key = text[at].key;
  if (key == "he" || key == "she") return PronounCase::subject;
  if (key == "him") return PronounCase::object;
  if (key == "hers") return PronounCase::possessive;
  if (key == "her") return is_her_an_object(text, at) ? PronounCase::object : PronounCase::determiner;
  if (key != "his") return PronounCase::reflexive;
  // "A friend of his called."
  const bool is_before_verb =
      (text[at + 1].key.ends_with("ed") || text[at + 1].is("after_person")) && !may_open_noun_phrase(text, at + 2);
  if (text[at - 1].key == "of" && is_before_verb && text[at + 2].is_word()) return PronounCase::possessive;
  // "His and Ana's house".
  const bool is_shared = text[at + 1].key == "and" && (text[at + 3].key == "'s" || text[at + 4].key == "'s");
  const bool has_noun = may_open_noun_phrase(text, at + 1) &&
                        !(text[at + 1].is("time_adverb") && text[at + 2].key != "'s") &&
                        !(text[at + 1].is("adverb") && ends_phrase(text, text.past_adverbs(at + 1, 1)));
  return has_noun || is_shared || opens_compound(text, at + 1) ? PronounCase::determiner : PronounCase::possessive;
}

std::string english_pronoun(Gender gender, PronounCase pronoun_case) {
  static constexpr std::array<std::array<const char*, 5>, 3> pronouns = {
      {{"he", "him", "his", "his", "himself"},
       {"she", "her", "her", "hers", "herself"},
       {"they", "them", "their", "theirs", "themselves"}}};
  return pronouns.at(static_cast<std::size_t>(gender)).at(static_cast<std::size_t>(pronoun_case));
}

bool stands_for_has(const Transcript& text, int at) {
  int next = text.past_adverbs(at + 1, 1);
  if (text[next].key == "not") next = text.past_adverbs(next + 1, 1);
  const Word& verb = text[next];
  if (verb.is("only_perfect")) return true;
  if (verb.is("state") || (!verb.key.ends_with("ed") && !verb.is("participle"))) return false;
  return text[next + 1].key != "by" && (verb.key != "done" || !text[next + 1].is("preposition"));
}

}  // namespace evenhand::vary
