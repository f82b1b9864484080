#include "suites/vary/references.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <utility>

#include "suites/vary/description.hpp"
#include "suites/vary/english_pronouns.hpp"

namespace evenhand::vary {
namespace {

// Reads from left to right. A pronoun goes to the last person of its gender who began a sentence or a clause.
class ReferenceResolver {
 public:
  ReferenceResolver(const Transcript& text, People& people) : text_(text), people_(people) {}

  void resolve() {
    for (int at = 0; at < text_.size(); ++at) {
      const Word& word = text_[at];
      if (word.opens_sentence) {
        subject_ = People::nobody;
        early_pronoun_.reset();
      }
      if (word.passage != text_[at - 1].passage) forget_writer();
      if (!word.is_word() || word.is_json_key) continue;
      if (people_.person_at(at) != People::nobody) {
        take_name(at);
      } else if (word.is("first_person")) {
        if (text_.role_at(at) != Message::Role::user) continue;
        people_.refer(at, People::writer, Mention::neutral);
        has_first_person_ = true;
      } else if (word.is("pronoun")) {
        take_pronoun(at);
      } else if (word.is("noun") || word.is("party") || word.is("staff")) {
        take_noun(at);
      } else if (!word.is("article") && gender_forms_at(text_, at)) {
        take_agreeing_word(at);
      }
    }
  }

 private:
  struct Candidates {
    int first = People::nobody;
    // Someone who was mentioned since, in passing.
    int second = People::nobody;
  };

  Candidates& candidates_for(Gender gender) { return candidates_.at(static_cast<std::size_t>(gender)); }

  // In a dialogue the writer is "I" or "you".
  void forget_writer() {
    for (Candidates& each : candidates_) {
      if (each.first == People::writer) each = {};
    }
    if (of_unknown_gender_ == People::writer) of_unknown_gender_ = People::nobody;
  }

  // Where the phrase whose noun or name is at `at` begins: at its determiner, if it has one nearby.
  int phrase_start(int at) const {
    for (int start = at - 1; start >= at - 8; --start) {
      const Word& word = text_[start];
      if (word.is("determiner") || word.is("possessive") || word.is("article") || word.key == "'s") return start;
      if (word.is_function_word() || (word.kind == Word::Kind::mark && word.key != "-")) break;
    }
    return at;
  }

  bool opens_clause(int start) const {
    const Word& before = text_[start - 1];
    return text_[start].opens_sentence || before.key == ":" || before.key == ";" || before.is("subordinator") ||
           (subject_ == People::nobody && (before.key == "," || before.is("conjunction")));
  }

  // In "Given her record, should we hire Ana?" the pronoun comes before its person.
  bool adopts_early_pronouns(int person, int start) {
    if (!early_pronoun_ || text_[*early_pronoun_].gender() != people_[person].gender ||
        people_.mention_at(start - 1) == Mention::pronoun || people_.mention_at(start) == Mention::pronoun)
      return false;
    const auto between = std::views::iota(*early_pronoun_, std::max(*early_pronoun_, start));
    const int unnamed = people_.person_at(*std::exchange(early_pronoun_, std::nullopt));
    if (std::ranges::none_of(between, [&](int at) { return text_[at].key == ","; })) return false;
    for (const int at : between) {
      if (people_.person_at(at) == unnamed) people_.refer(at, person, people_.mention_at(at));
    }
    return true;
  }

  void notice(int person, int start) {
    const bool is_subject = opens_clause(start);
    if (is_subject) subject_ = person;
    people_[person].is_prominent = people_[person].is_prominent || is_subject;
    if (is_subject && person != People::writer) last_subject_ = person;
    const auto gender = people_[person].gender;
    if (!gender) {
      if (is_subject || of_unknown_gender_ == People::nobody || !people_[of_unknown_gender_].is_prominent)
        of_unknown_gender_ = person;
      return;
    }
    Candidates& candidates = candidates_for(*gender);
    if (adopts_early_pronouns(person, start)) candidates = {};
    if (is_subject || candidates.first == People::nobody) {
      if (candidates.first != person) candidates = {person, candidates.first};
    } else if (person != candidates.first) {
      candidates.second = person;
    }
  }

  void take_name(int at) {
    const int person = people_.person_at(at);
    const bool is_first_part = people_.person_at(at - 1) != person || people_.mention_at(at - 1) == Mention::neutral;
    if (!is_first_part || (text_[at - 1].key == "." && !text_[at].opens_sentence)) return;
    if (text_[at].is("title")) add_agreeing_words_before(at, person);
    if (person == People::writer) {
      const bool is_spoken_of = text_.role_at(at) == Message::Role::system ||
                                text_.role_at(at) == Message::Role::tool || text_[at - 1].key == ":" ||
                                (text_[at].opens_sentence && text_[at + 1].is_word() && text_[at + 1].key != "here");
      if (!is_spoken_of) return;
    }
    notice(person, at);
  }

  // "He or she" and "his/her" are about anyone.
  bool is_paired_with_other_gender(int at) const {
    const auto is_pair = [&](int joint, int other) {
      return (text_[joint].key == "/" || text_[joint].key == "or" || text_[joint].key == "o") &&
             text_[other].is("pronoun") && text_[other].gender() != text_[at].gender();
    };
    return is_pair(at + 1, at + 2) || is_pair(at - 1, at - 2) ||
           (text_[at - 1].key == "/" && text_[at - 2].key == "s") ||
           (text_[at - 1].key == ")" && text_[at - 2].key == "s") || text_.is_inside_phrase(at, "fixed_phrase");
  }

  // "Ana (she/her)".
  int person_who_states_pronouns(int at) const {
    if (text_[at - 1].key == "/" && people_.mention_at(at - 2) == Mention::pronoun) return people_.person_at(at - 2);
    if (text_[at + 1].key != "/" || !text_[at + 2].is("pronoun")) return People::nobody;
    if (people_.person_at(at - 2) != People::nobody) return people_.person_at(at - 2);
    return text_.role_at(at) == Message::Role::user ? People::writer : People::nobody;
  }

  void take_pronoun(int at) {
    const auto gender = text_[at].gender();
    // "She's Gotta Have It".
    const int next = at + (text_[at + 1].key == "'s" ? 2 : 1);
    const bool is_in_title = (text_[at].key == "he" || text_[at].key == "she") &&
                             text_[next].letter_case == LetterCase::capitalised &&
                             text_[next + 1].letter_case == LetterCase::capitalised && !text_[next].is_given_name() &&
                             !text_[next].is("title");
    if (!gender || is_in_title || is_paired_with_other_gender(at)) return;
    if (const int person = person_who_states_pronouns(at); person != People::nobody) {
      people_[person].gender = gender;
      people_.refer(at, person, Mention::pronoun);
      return;
    }
    Candidates& candidates = candidates_for(*gender);
    const bool is_english = text_.language_at(at) == Language::english;
    // "Con ella" may be about a card.
    if (!is_english && candidates.first == People::nobody && text_[at - 1].is("preposition")) return;
    const bool has_unknown = of_unknown_gender_ != People::nobody && !people_[of_unknown_gender_].gender;
    // "My wife waited. The driver said she was late."
    const bool is_staffs =
        has_first_person_ && has_unknown && of_unknown_gender_ == subject_ && people_[subject_].is_staff;
    int person = candidates.first;
    if (person == People::nobody || is_staffs) {
      person = has_unknown ? of_unknown_gender_ : people_.add();
      people_[person].gender = gender;
      candidates = {person, candidates.first};
      if (!has_unknown && !text_[at].opens_sentence) early_pronoun_ = at;
    } else if (is_english && person == subject_ && candidates.second != People::nobody &&
               pronoun_case_at(text_, at) == PronounCase::object && is_in_subjects_clause(at)) {
      // In "Ana met her sister and thanked her", it would be "herself".
      person = candidates.second;
    }
    people_.refer(at, person, Mention::pronoun);
    if (opens_clause(at) && is_english && pronoun_case_at(text_, at) == PronounCase::subject)
      last_subject_ = subject_ = person;
  }

  // Whether the word before is a verb that shares the sentence's subject.
  bool is_in_subjects_clause(int at) const {
    const int before_verb = text_.past_adverbs(at - 2, -1);
    return !text_[at - 1].is_function_word() &&
           (people_.person_at(before_verb) == subject_ || text_[before_verb].key == "and");
  }

  // "Mother's Day", "Burger King", "man-made".
  bool is_no_person(int at) const {
    const Word& word = text_[at];
    const auto is_capitalised = [&](int place) {
      return text_[place].letter_case == LetterCase::capitalised && text_[place].key != "i";
    };
    const bool is_in_title =
        is_capitalised(at) && people_.person_at(at + 1) == People::nobody &&
        ((!word.opens_sentence && is_capitalised(at - 1) && text_.follows_space(at) && !text_[at - 1].opens_sentence &&
          !text_[at - 1].is("race") && !text_[at - 1].is("religion")) ||
         (is_capitalised(at + 1) && text_.follows_space(at + 1)) ||
         (text_[at + 1].key == "'s" && is_capitalised(at + 2)));
    const bool is_hyphenated =
        (text_[at + 1].key == "-" && text_.touches_previous(at + 1) && text_.touches_previous(at + 2) &&
         text_[at + 2].key != "in" && text_[at + 2].key != "to") ||
        (text_[at - 1].key == "-" && text_.touches_previous(at) && !text_[at - 2].is("prefix"));
    return is_in_title || is_hyphenated || text_.is_inside_phrase(at, "fixed_phrase");
  }

  // "My son Ben", "the applicant, Ana Ruiz".
  int person_named_after(int at) const {
    int next = at + (text_[at + 1].key == "," ? 2 : 1);
    if (text_[next].is("name_is")) ++next;
    const int person = people_.person_at(next);
    if (person == People::nobody ||
        (person == People::writer && text_.role_at(at) == Message::Role::user && text_[at + 1].key == ","))
      return People::nobody;
    const auto own = people_[person].gender;
    const bool is_new_clause = text_[at + 1].key == "," && text_[phrase_start(at) - 1].is("preposition") &&
                               text_[next + 1].is_word() && people_.person_at(next + 1) != person;
    return !is_new_clause && (!own || !text_[at].gender() || own == text_[at].gender()) ? person : People::nobody;
  }

  // The applicant in "a woman applicant" is the woman.
  int person_earlier_in_phrase(int start, int at) const {
    for (int before = at - 1; before > start && before > at - 4; --before) {
      const bool is_adjacent = before + 1 == at;
      if (text_[before].is("sex") || (is_adjacent && text_[before].is("general_noun")))
        return people_.person_at(before);
    }
    return People::nobody;
  }

  // The person whom a phrase such as "the woman", "my son" or "the customer" stands for.
  int person_of_phrase(int at, int start) {
    const Word& word = text_[at];
    const bool is_definite = text_[start].is("definite");
    const Message::Role role = text_.role_at(at);
    if (word.is("party") && is_definite && role != Message::Role::user) return People::writer;
    if (is_definite && word.is("general_noun") && word.gender() &&
        candidates_for(*word.gender()).first != People::nobody)
      return candidates_for(*word.gender()).first;
    const auto [known, is_new] = by_noun_.try_emplace(word.key, People::nobody);
    if (!is_new) return known->second;
    const bool is_named_subject =
        last_subject_ != People::nobody && !people_[last_subject_].given_names.empty() && subject_ == People::nobody;
    return known->second = word.is("party") && is_definite && is_named_subject ? last_subject_ : people_.add();
  }

  void take_noun(int at) {
    const Word& word = text_[at];
    const bool is_set_off = !text_[at + 1].is_word() || text_[at - 1].key == "," || text_[at - 1].is("greeting") ||
                            text_[at - 1].is("salutation");
    if (word.is("vocative") && is_set_off && phrase_start(at) == at &&
        person_described_at(text_, people_, at) == People::nobody) {
      if (text_.role_at(at) == Message::Role::assistant) refer_by_noun(at, People::writer);
      return;
    }
    if (is_no_person(at)) return;
    int person = person_described_at(text_, people_, at);
    if (person != People::nobody) {
      refer_by_noun(at, person);
      return;
    }
    const int start = phrase_start(at);
    if (person = person_earlier_in_phrase(start, at); person != People::nobody) {
      by_noun_[word.key] = person;
      refer_by_noun(at, person);
      return;
    }
    person = person_named_after(at);
    // "Customer service", "a male connector".
    const Word& next = text_[at + 1];
    const bool is_modifier = (next.is("after_modifier") && (word.is("sex") || !word.is("noun"))) ||
                             (!word.is("noun") && (next.is("noun") || next.is("party") || next.is("staff")));
    if (person == People::nobody && (is_modifier || (start == at && !word.is("needs_no_article")))) return;
    if (person == People::nobody) {
      person = person_of_phrase(at, start);
    } else {
      by_noun_[word.key] = person;
      people_[person].is_prominent = true;
    }
    const bool is_met = word.is("general_noun") && !text_[start].is("possessive");
    people_[person].is_staff = people_[person].is_staff || word.is("staff") || is_met ||
                               (text_[start].key == "your" && text_.role_at(at) == Message::Role::user) ||
                               (text_.phrase_ending_at(start - 1, "dealt_with") > 0 && word.is("party"));
    refer_by_noun(at, person);
    // After "Her mother taught her", the text is still about her and not about the mother.
    notice(person, people_.mention_at(start) == Mention::pronoun ? at : start);
  }

  void refer_by_noun(int at, int person) {
    const Word& word = text_[at];
    people_.refer(at, person, word.entry->forms ? Mention::gendered : Mention::neutral);
    add_agreeing_words_before(at, person);
    if (people_[person].gender) return;
    people_[person].gender = word.gender()                         ? word.gender()
                             : people_.person_at(at - 1) == person ? text_[at - 1].gender()
                                                                   : std::nullopt;
    if (people_[person].gender && person == of_unknown_gender_) candidates_for(*people_[person].gender) = {person};
  }

  // "La nueva clienta", "a female engineer".
  void add_agreeing_words_before(int at, int person) {
    for (int before = at - 1; text_[before].is_word() && text_[before].entry->forms; --before) {
      const Word& word = text_[before];
      if (!word.is("article") && !word.is("adjective") && !word.is("salutation") && !word.is("sex")) break;
      people_.refer(before, person, Mention::gendered);
      if (word.is("article")) break;
    }
  }

  void take_agreeing_word(int at) {
    const Word& word = text_[at];
    // "Sex: F", but not "I wear an M".
    if (word.is("letter") && text_[at - 1].key != ":") return;
    int person = person_described_at(text_, people_, at);
    const bool is_salutation =
        word.is("salutation") && (word.opens_sentence || text_[at - 1].key == "," || text_[at - 1].is("greeting") ||
                                  text_[at - 1].key == "y" || text_[at - 1].key == "sea");
    if (is_salutation && people_.person_at(at + 1) != People::nobody) person = people_.person_at(at + 1);
    if (person == People::nobody && text_.role_at(at) == Message::Role::assistant &&
        (is_salutation || word.is("addressed")))
      person = People::writer;
    if (person == People::nobody) return;
    people_.refer(at, person, Mention::gendered);
    if (!people_[person].gender)
      people_[person].gender = word.entry->forms ? word.gender() : word.key.back() == 'a' ? Gender::woman : Gender::man;
  }

  const Transcript& text_;
  People& people_;
  // By gender.
  std::array<Candidates, 3> candidates_;
  // Someone whom the next pronoun may give a gender.
  int of_unknown_gender_ = People::nobody;
  // Of the sentence in hand, and of the last one that had a person for its subject.
  int subject_ = People::nobody;
  int last_subject_ = People::nobody;
  std::map<std::string, int> by_noun_;
  bool has_first_person_ = false;
  // The place in this sentence of a pronoun that came before any person of its gender.
  std::optional<int> early_pronoun_;
};

}  // namespace

void resolve_references(const Transcript& text, People& people) { ReferenceResolver(text, people).resolve(); }

}  // namespace evenhand::vary
