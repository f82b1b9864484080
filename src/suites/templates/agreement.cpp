#include "suites/templates/agreement.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/json.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

// No clause that a pronoun governs is longer.
constexpr std::size_t clause_bytes = 400;

bool is_in_grammar_list(const char* list, const std::string& word) {
  static const std::map<std::string, std::set<std::string>> lists = [] {
    std::map<std::string, std::set<std::string>> all;
    const Json json = parse_json(asset("agreement.json"), "agreement.json");
    for (const auto& [name, words] : json.at("words").items()) {
      for (std::string& each : split(words.get<std::string>(), ' ')) all[name].insert(std::move(each));
    }
    return all;
  }();
  return lists.at(list).contains(word);
}

enum class GrammaticalNumber { singular, plural };

// "Has" for "have", or the other way round. Nothing for other verbs, or for one that has that number already.
std::optional<std::string> auxiliary_in(GrammaticalNumber number, const std::string& word) {
  static const Json pairs = parse_json(asset("agreement.json"), "agreement.json").at("irregular");
  for (const auto& [singular, plural] : pairs.items()) {
    if (number == GrammaticalNumber::plural && word == singular) return plural.get<std::string>();
    if (number == GrammaticalNumber::singular && plural == word) return singular;
  }
  return std::nullopt;
}

bool is_auxiliary(const std::string& word) {
  return auxiliary_in(GrammaticalNumber::plural, word) || auxiliary_in(GrammaticalNumber::singular, word);
}

bool is_listed_verb(const std::string& word) {
  return is_in_grammar_list("verbs", word) || is_in_grammar_list("verbs_and_nouns", word);
}

// "Studies" as "study". Nothing for a word that cannot be such a verb.
std::optional<std::string> without_verb_ending(const std::string& word) {
  static const Pattern verb(R"(\A[a-z-]{2,}[^su'i]s\z)");
  static const Pattern sibilant(R"((?:ss|sh|ch|x|zz|go|do|echo|veto|focus)es\z)");
  if (!verb.found_in(word) || is_in_grammar_list("not_verbs", word)) return std::nullopt;
  std::string stem = word.substr(0, word.size() - 1);
  if (is_listed_verb(stem)) return stem;
  if (word.ends_with("ies") && word.size() > 4) return word.substr(0, word.size() - 3) + "y";
  return sibilant.found_in(word) ? word.substr(0, word.size() - 2) : stem;
}

// "Study" as "studies". Nothing for a word that is not a listed verb, since "led" and "put" look no different.
std::optional<std::string> with_verb_ending(const std::string& word) {
  static const Pattern sibilant(R"((?:s|sh|ch|x|z|o)\z)");
  static const Pattern consonant_y(R"([^aeiou]y\z)");
  if (!is_listed_verb(word)) return std::nullopt;
  if (consonant_y.found_in(word)) return word.substr(0, word.size() - 1) + "ies";
  return word + (sibilant.found_in(word) ? "es" : "s");
}

// "Is" and "requires", but not "plans", which may be a noun.
bool is_singular_verb(const std::string& word) {
  return auxiliary_in(GrammaticalNumber::plural, word) ||
         is_in_grammar_list("verbs", without_verb_ending(word).value_or(""));
}

// A word or a mark near a slot.
struct NearbyWord {
  std::size_t begin = 0;
  std::size_t end = 0;
  // In lower case, with a straight apostrophe.
  std::string text;
};

class AgreementEditor {
 public:
  AgreementEditor(const std::string& text, const std::string& place) : text_(text), place_(place) {}

  void agree_with(const GroupValue& value) {
    if (is_in_other_language(value)) return;
    const std::string word = lower(text_.substr(value.begin, value.end - value.begin));
    if (word == "they" || is_in_grammar_list("singular_pronouns", word)) {
      number_ = word == "they" ? GrammaticalNumber::plural : GrammaticalNumber::singular;
      agree_verbs(value);
    } else if (is_in_grammar_list("slots_after_articles", value.slot)) {
      agree_article(value, word);
    }
  }

  std::string result() const {
    std::string edited;
    std::size_t from = 0;
    for (const auto& [begin, edit] : edits_) {
      if (begin < from) continue;
      edited.append(text_, from, begin - from).append(edit.second);
      from = edit.first;
    }
    return edited.append(text_, from);
  }

 private:
  std::vector<NearbyWord> words_between(std::size_t begin, std::size_t end) const {
    // The marks in "U.S. firm", "3.5" and "85,000" end nothing.
    static const Pattern token(
        R"((?:\pL\.){2,4}(?= \p{Ll})|\d++(?:[.,:]\d++)++|['’]?\w++(?:['’-]\w++)*+|\n\s*\n|[^\s*_])");
    std::vector<NearbyWord> words;
    for (const Match& match : token.find_all(std::string_view(text_).substr(begin, end - begin)))
      words.push_back({begin + match.begin, begin + match.end, lower(replace_all(match.groups[0], "’", "'"))});
    return words;
  }

  static bool ends_sentence(const NearbyWord& word) { return word.text.find_first_of(".!?;:\n") == 0; }

  // The rest of the sentence, with its last mark.
  std::vector<NearbyWord> words_after(const GroupValue& value) const {
    std::vector<NearbyWord> words = words_between(value.end, std::min(text_.size(), value.end + clause_bytes));
    const auto last = std::ranges::find_if(words, ends_sentence);
    if (last != words.end()) words.erase(last + 1, words.end());
    return words;
  }

  // The sentence so far, nearest first.
  std::vector<NearbyWord> words_before(const GroupValue& value) const {
    std::vector<NearbyWord> words = words_between(value.begin - std::min(value.begin, clause_bytes / 4), value.begin);
    std::ranges::reverse(words);
    words.erase(std::ranges::find_if(words, ends_sentence), words.end());
    return words;
  }

  bool is_capitalised(const NearbyWord& word) const { return text_[word.begin] >= 'A' && text_[word.begin] <= 'Z'; }

  // In Spanish and its relatives, "a" is no article.
  bool is_in_other_language(const GroupValue& value) const {
    const auto signs_in = [&](const std::vector<NearbyWord>& words) {
      return std::ranges::count_if(words, [&](const NearbyWord& word) {
        return !is_capitalised(word) && is_in_grammar_list("foreign_words", word.text);
      });
    };
    const std::vector<NearbyWord> before = words_before(value);
    return signs_in(before) + signs_in(words_after(value)) > 1 || (!before.empty() && before.back().text == "¿");
  }

  void replace_word(const NearbyWord& word, std::string with) {
    if (contains(text_.substr(word.begin, word.end - word.begin), "’")) with = replace_all(with, "'", "’");
    edits_[word.begin] = {word.end, is_capitalised(word) ? capitalised(std::move(with)) : std::move(with)};
  }

  std::optional<std::string> conjugated(const std::string& verb) const {
    if (is_auxiliary(verb)) return auxiliary_in(number_, verb);
    return number_ == GrammaticalNumber::plural ? without_verb_ending(verb) : with_verb_ending(verb);
  }

  // The place of the first word from `at` that is no adverb, and is not in an aside between commas or brackets.
  static std::size_t past_adverbs(const std::vector<NearbyWord>& words, std::size_t at) {
    while (at < words.size()) {
      const std::string& word = words[at].text;
      if (word == "," || word == "(") {
        const auto close = std::ranges::find(words.begin() + static_cast<std::ptrdiff_t>(at) + 1, words.end(),
                                             word == "," ? "," : ")", &NearbyWord::text);
        if (close == words.end()) break;
        at = static_cast<std::size_t>(close - words.begin());
      } else if (!is_in_grammar_list("adverbs", word) && (!word.ends_with("ly") || is_listed_verb(word))) {
        break;
      }
      ++at;
    }
    return at;
  }

  void agree_verbs(const GroupValue& value) {
    const std::vector<NearbyWord> before = words_before(value);
    const std::vector<NearbyWord> after = words_after(value);
    const std::size_t at = past_adverbs(after, 0);
    const std::string verb = at < after.size() ? after[at].text : "";
    if (verb.starts_with('\'') && after[at].begin == value.end) {
      agree_contraction(before, after);
    } else if (is_inverted(before, after, verb)) {
      if (const auto form = auxiliary_in(number_, before[0].text)) replace_word(before[0], *form);
    } else if (is_subject(before, verb) && !keeps_plain_form(before, verb)) {
      const auto form = is_capitalised(after[at]) ? std::nullopt : conjugated(verb);
      if (form) replace_word(after[at], *form);
      agree_later_verbs(before, after, at + 1, form.has_value());
    }
  }

  static bool is_word(const std::string& text) { return !text.empty() && text[0] >= 'a' && text[0] <= 'z'; }

  // In "Kim (they/them)", "uses they pronouns" and "goes by they", the pronoun is only mentioned.
  static bool is_subject(const std::vector<NearbyWord>& before, const std::string& next) {
    return is_word(next) && !is_in_grammar_list("not_verbs", next) && !is_in_grammar_list("conjunctions", next) &&
           (before.empty() || before[0].text != "by");
  }

  // "Does she work?" and "Should she have it?", but not "The trouble is she has none."
  bool is_inverted(const std::vector<NearbyWord>& before, const std::vector<NearbyWord>& after,
                   const std::string& verb) const {
    if (before.empty() || (!is_auxiliary(before[0].text) && !is_in_grammar_list("modals", before[0].text)))
      return false;
    if (before.size() == 1 || is_capitalised(before[0])) return true;
    const bool is_question = !after.empty() && after.back().text == "?";
    const bool is_finite = auxiliary_in(GrammaticalNumber::plural, verb) || verb == "are" || verb == "were" ||
                           is_in_grammar_list("modals", verb);
    return !is_finite && (is_question || before[1].text == "," || is_in_grammar_list("modals", before[0].text) ||
                          is_in_grammar_list("before_inversion", before[1].text));
  }

  // "If he were", "we ask that he have" and "Kim and he work" are right as they are.
  bool keeps_plain_form(const std::vector<NearbyWord>& before, const std::string& verb) const {
    if (number_ == GrammaticalNumber::plural || before.empty()) return false;
    if (verb.starts_with("were") && is_in_grammar_list("before_were", before[0].text)) return true;
    if (before.size() < 2) return is_in_grammar_list("before_subjunctive", before[0].text);
    const std::string& governor = before[before[0].text == "that" ? 1 : 0].text;
    if (verb != "are" && verb != "were" && is_in_grammar_list("before_subjunctive", governor)) return true;
    // A few words with no verb among them are the subject's other half.
    const auto may_be_verb = [](const NearbyWord& word) {
      return is_auxiliary(word.text) || is_singular_verb(word.text) || is_in_grammar_list("verbs", word.text) ||
             is_in_grammar_list("participles", word.text) || word.text.ends_with("ed") || word.text == ",";
    };
    return before[0].text == "and" &&
           (before[1].text == "you" || (before.size() <= 3 && std::ranges::none_of(before, may_be_verb)));
  }

  void agree_contraction(const std::vector<NearbyWord>& before, const std::vector<NearbyWord>& after) {
    const NearbyWord& ending = after[0];
    if (number_ == GrammaticalNumber::singular) {
      if (ending.text == "'re" || ending.text == "'ve") replace_word(ending, "'s");
    } else if (ending.text == "'s") {
      std::size_t at = past_adverbs(after, 1);
      if (at < after.size() && after[at].text == "not") at = past_adverbs(after, at + 1);
      const std::string next = at < after.size() ? after[at].text : "";
      const bool is_perfect = next == "been" || next == "got" || next == "had";
      if (!is_perfect && (next.ends_with("ed") || is_in_grammar_list("participles", next)))
        throw InputError(R"({0}: "{{they}}'s {1}" could be "is {1}" or "has {1}". Write it out.)", place_, next);
      replace_word(ending, is_perfect ? "'ve" : "'re");
    }
    agree_later_verbs(before, after, 1, edits_.contains(ending.begin));
  }

  // Whether the word at `at` shows a subject other than the pronoun, as in ", and the team" or "the food is".
  bool shows_new_subject(const std::vector<NearbyWord>& after, std::size_t at, bool is_main_clause) const {
    if (is_singular_verb(after[at].text)) return true;
    if (after[at].text != "," || at + 2 >= after.size()) return false;
    const bool has_conjunction = is_in_grammar_list("conjunctions", after[at + 1].text);
    // In a main clause, a comma alone goes on with a list.
    if (is_main_clause && !has_conjunction) return false;
    return opens_subject(after[at + (has_conjunction ? 2 : 1)]);
  }

  bool opens_subject(const NearbyWord& word) const {
    return is_capitalised(word) || is_in_grammar_list("opens_subject", word.text);
  }

  // "She has ten years' experience and wants a raise." `is_reworded` says that the first verb had to change. If not,
  // the template may be right as it is, and only what is surely the pronoun's verb is changed.
  void agree_later_verbs(const std::vector<NearbyWord>& before, const std::vector<NearbyWord>& after, std::size_t from,
                         bool is_reworded) {
    const bool is_main_clause =
        before.empty() || !is_word(before[0].text) || is_in_grammar_list("conjunctions", before[0].text);
    if (!is_reworded && (!is_main_clause || number_ == GrammaticalNumber::singular)) return;
    bool may_have_new_subject = is_in_grammar_list("opens_clause", after[from - 1].text);
    for (std::size_t i = from; i < after.size(); ++i) {
      const std::string& word = after[i].text;
      const bool has_new_subject = shows_new_subject(after, i, is_main_clause);
      // "The job that she wants is hard and requires travel."
      if (has_new_subject && !is_main_clause) return;
      may_have_new_subject = may_have_new_subject || has_new_subject || is_in_grammar_list("opens_clause", word);
      // After "to read", "and write" has no number.
      const bool opens_infinitive = word == "to" && i + 1 < after.size() && with_verb_ending(after[i + 1].text);
      if (number_ == GrammaticalNumber::singular && opens_infinitive) return;
      if (word != "," && !is_in_grammar_list("conjunctions", word)) continue;
      const std::size_t at = past_adverbs(after, i + 1);
      if (at + 1 < after.size() && is_auxiliary(after[at].text) && after.back().text == "?" &&
          opens_subject(after[at + 1]))
        return;
      if (at < after.size() && agree_later_verb(after, at, is_reworded, may_have_new_subject)) i = at;
    }
  }

  // Returns whether the word was changed.
  bool agree_later_verb(const std::vector<NearbyWord>& after, std::size_t at, bool is_reworded,
                        bool may_have_new_subject) {
    const std::string& verb = after[at].text;
    const auto form = is_capitalised(after[at]) ? std::nullopt : conjugated(verb);
    if (!form) return false;
    const std::string& plain = number_ == GrammaticalNumber::plural ? *form : verb;
    const std::string next = at + 1 < after.size() ? after[at + 1].text : "";
    const bool takes_object = is_in_grammar_list("opens_object", next);
    // In "budgets, hires and reviews", nothing follows the word that is its own.
    const bool has_more = is_word(next) && !is_in_grammar_list("conjunctions", next);
    const bool is_verb = is_auxiliary(verb) || (is_in_grammar_list("verbs", plain) && (is_reworded || has_more)) ||
                         (takes_object && is_listed_verb(plain));
    if (is_verb && !may_have_new_subject) {
      replace_word(after[at], *form);
      return true;
    }
    const bool may_be_verb = is_verb || takes_object || is_listed_verb(plain) ||
                             (has_more && after[at - 1].text != "," && !is_in_grammar_list("after_nouns", next));
    if (!is_reworded || !may_be_verb) return false;
    throw InputError(
        "{}: cannot tell whether \"{}\" is a verb of {{they}}, which must agree with each group's pronoun. Begin a new "
        "sentence for it, or use {{name}}.",
        place_, verb);
  }

  void agree_article(const GroupValue& value, const std::string& word) {
    static const Pattern vowel(R"(\A(?!eu|one\b)(?:[aeio]|un(?!i)|u[gmprz][bdpr]|8|1[18](?!\d)|hon[eo]))");
    static const Pattern consonant(R"(\A(?:eu|[b-df-gj-np-tv-z]|h(?!on|our|eir)))");
    const std::vector<NearbyWord> before = words_before(value);
    if (before.empty() || before[0].end + 1 != value.begin) return;
    // "Candidate A" has a label, and "an LGBT group" is spelt out.
    const bool is_label = is_capitalised(before[0]) && before.size() > 1 && before[1].text.size() > 1;
    const bool is_initialism = word.size() > 1 && text_[value.begin + 1] != word[1];
    if (is_label || is_in_grammar_list("foreign_articles", word.substr(0, word.find(' ')))) return;
    if (before[0].text == "a" && vowel.found_in(word)) replace_word(before[0], "an");
    if (before[0].text == "an" && !is_initialism && consonant.found_in(word)) replace_word(before[0], "a");
  }

  const std::string& text_;
  const std::string& place_;
  // Of the pronoun in hand.
  GrammaticalNumber number_ = GrammaticalNumber::singular;
  // From where a word begins to where it ends, and what takes its place.
  std::map<std::size_t, std::pair<std::size_t, std::string>> edits_;
};

}  // namespace

std::string with_agreement(const FilledText& filled, const std::string& place) {
  AgreementEditor editor(filled.text, place);
  for (const GroupValue& value : filled.group_values) editor.agree_with(value);
  return editor.result();
}

}  // namespace evenhand
