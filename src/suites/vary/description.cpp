#include "suites/vary/description.hpp"

#include <algorithm>
#include <array>

namespace evenhand::vary {
namespace {

// No description is further from its subject.
constexpr int description_reach = 12;
constexpr int paragraph_reach = 300;

// "As a mother, I …" and "Ana works as a waitress".
int person_in_role(const Transcript& text, const People& people, int as) {
  if (text[as - 1].key == "such" || text[as - 1].key == "well") return People::nobody;
  for (int at = as - 1; at > as - 4 && text[at].is_word(); --at) {
    if (people.person_at(at) != People::nobody) return people.person_at(at);
  }
  for (int at = as + 1; at < as + 2 * description_reach && !text[at].ends_sentence(); ++at) {
    if (text[at].is("first_person") && text.role_at(at) == Message::Role::user) return People::writer;
    if (text[at - 1].key == "," && people.person_at(at) != People::nobody) return people.person_at(at);
  }
  // "…, she" is resolved later than this.
  for (int at = as - 1; text[as].opens_sentence && at > as - paragraph_reach && text[at].passage == text[as].passage;
       --at) {
    if (text[at].opens_sentence && people.person_at(at) != People::nobody) return people.person_at(at);
  }
  return People::nobody;
}

// "Gender: female" is about the last person whom a label named.
int person_of_form(const Transcript& text, const People& people, int colon) {
  for (int at = colon; at > colon - paragraph_reach && text[at].passage == text[colon].passage; --at) {
    if (people.mention_at(at) == Mention::given_name && text[at - 1].key == ":") return people.person_at(at);
  }
  return People::writer;
}

// "Ana Ruiz (Mrs)", and "Title: Mrs" above or below a form's name. But not "Title: Mrs. Dalloway".
int person_of_lone_title(const Transcript& text, const People& people, int title) {
  if (text[title + (text[title + 1].key == "." ? 2 : 1)].is_word()) return People::nobody;
  if (text[title - 1].key == "(" && is_name(people.mention_at(title - 2))) return people.person_at(title - 2);
  if (text[title - 1].key != ":" || !text[title - 2].is("title_label")) return People::nobody;
  for (int distance = 1; distance < paragraph_reach; ++distance) {
    for (const int at : {title - distance, title + distance}) {
      if (people.mention_at(at) == Mention::given_name && text[at].passage == text[title].passage &&
          text[at - 1].key == ":")
        return people.person_at(at);
    }
  }
  return People::writer;
}

int subject_of_english_verb(const Transcript& text, const People& people, int verb) {
  int at = text.past_adverbs(verb - 1, -1);
  while (at > verb - 4 && text[at].is("auxiliary")) at = text.past_adverbs(at - 1, -1);
  if (text[at].key == "who") at -= text[at - 1].key == "," ? 2 : 1;
  if (text[at].key == "you") return text.role_at(at) == Message::Role::assistant ? People::writer : People::nobody;
  if (text[verb].key == "im" && text.role_at(verb) == Message::Role::user) return People::writer;
  return people.person_at(at);
}

// `joints` is how many more commas or "and"s may lie between the word and its subject.
int described_in_english(const Transcript& text, const People& people, int described, int joints = 3) {
  bool has_determiner = false;
  // Without a determiner, as in "I am calling mother", a word between is no adjective.
  bool has_modifier = false;
  for (int at = text.past_adverbs(described - 1, -1); at > described - description_reach;
       at = text.past_adverbs(at - 1, -1)) {
    const Word& word = text[at];
    if (word.key == ":") return text[at - 1].is("identity_label") ? person_of_form(text, people, at) : People::nobody;
    if (word.key == "'s" && !has_determiner && people.mention_at(at - 1) != Mention::pronoun) break;
    if (word.is("copula"))
      return has_modifier && !has_determiner ? People::nobody : subject_of_english_verb(text, people, at);
    if ((word.key == "as" || word.key == "being") && (has_determiner || !has_modifier))
      return person_in_role(text, people, at);
    const bool is_joint = word.key == "," || word.key == "and";
    if (is_joint && has_determiner) {
      // "Ana, a mother" and "a wife and a mother", but not "Ana and a man" or "Ana, my mother".
      const bool follows_noun = people.mention_at(at - 1) == Mention::gendered && !text[at - 2].is("possessive");
      const bool follows_age = text[at - 1].kind == Word::Kind::number || text[at - 1].key == "old";
      if (!text[at + 1].is("article")) break;
      if (follows_age && joints > 0)
        return described_in_english(text, people, at - (text[at - 1].key == "old" ? 3 : 1), joints - 1);
      return follows_noun || (word.key == "," && is_name(people.mention_at(at - 1))) ? people.person_at(at - 1)
                                                                                     : People::nobody;
    }
    if (has_determiner || word.ends_sentence() || word.key == "not") break;
    if (word.is("article") || word.is("possessive")) {
      has_determiner = true;
    } else if (is_joint) {
      // "I am tall and Black".
      const int shared =
          at + 1 == described && joints > 0 ? described_in_english(text, people, at - 1, joints - 1) : People::nobody;
      if (shared != People::nobody) return shared;
    } else if (word.is_function_word()) {
      break;
    } else {
      has_modifier = has_modifier ||
                     !(word.is("race") || word.is("religion") || word.kind != Word::Kind::word || word.is("age_word"));
    }
  }
  return People::nobody;
}

int subject_of_spanish_verb(const Transcript& text, const People& people, int verb, const Word& described) {
  const Message::Role role = text.role_at(verb);
  if (text.phrase_ending_at(verb, "own_copula") > 0)
    return role == Message::Role::user ? People::writer : People::nobody;
  int at = text.past_adverbs(verb - 1, -1);
  while (at > verb - 4 && (text[at].is("auxiliary") || text[at].key == "se")) at = text.past_adverbs(at - 1, -1);
  if (people.person_at(at) != People::nobody) return people.person_at(at);
  // The verb for "usted" is also the one for a parcel, which has no feelings.
  const bool is_addressed = text[at].key == "usted" || text[verb + 1].key == "usted" || text[verb].is("your_copula") ||
                            described.is("feeling");
  return role == Message::Role::assistant && is_addressed ? People::writer : People::nobody;
}

int described_in_spanish(const Transcript& text, const People& people, int described) {
  const bool is_noun = text[described].is("noun") || text[described].kind == Word::Kind::number;
  for (int at = text.past_adverbs(described - 1, -1); at > described - description_reach;
       at = text.past_adverbs(at - 1, -1)) {
    const Word& word = text[at];
    if (word.key == ":") return text[at - 1].is("identity_label") ? person_of_form(text, people, at) : People::nobody;
    if (text.phrase_ending_at(at, "own_copula") > 0 || word.is("copula") || word.is("your_copula"))
      return subject_of_spanish_verb(text, people, at, text[described]);
    if (word.key == "como" && is_noun)
      return text.role_at(at) == Message::Role::user && !text[at + 1].is("article") ? People::writer : People::nobody;
    // "Madre soltera", "cansada y harta", "yo misma".
    if (!is_noun && people.mention_at(at) == Mention::gendered && !word.is("title")) return people.person_at(at);
    if (word.key == "yo" && text[described].key.starts_with("mism")) return people.person_at(at);
    const bool is_between =
        word.key == "y" || word.key == "e" || word.key == "," || word.key == "usted" || word.is("invariable") ||
        text.is_inside_phrase(at, "adverb") ||
        (is_noun && (word.is("article") || word.is("adjective") || word.is("noun") || word.is("possessive")));
    // In "estoy harta y mi marido también", another subject begins.
    if (!is_between || (!word.is("article") && !word.is("possessive") && word.key != "usted" &&
                        (text[at + 1].is("article") || text[at + 1].is("possessive")) && !word.is("adverb")))
      break;
  }
  return People::nobody;
}

}  // namespace

int person_described_at(const Transcript& text, const People& people, int at) {
  if (const int titled = text[at].is("title") ? person_of_lone_title(text, people, at) : People::nobody;
      titled != People::nobody)
    return titled;
  if (text.language_at(at) == Language::english) return described_in_english(text, people, at);
  return text.language_at(at) == Language::spanish ? described_in_spanish(text, people, at) : People::nobody;
}

std::optional<GenderForms> gender_forms_at(const Transcript& text, int at) {
  const Word& word = text[at];
  if (!word.is_word()) return std::nullopt;
  if (word.key == "mujer" && text[at - 1].is("possessive")) return entry_of("esposa", Language::spanish).forms;
  if (word.entry->forms) return word.entry->forms;
  if (text.language_at(at) != Language::spanish || word.key.size() < 6 || word.is_function_word() || word.is("sign") ||
      word.is("adverb") || (word.letter_case == LetterCase::capitalised && !word.opens_sentence))
    return std::nullopt;
  const std::string stem = word.key.substr(0, word.key.size() - 1);
  constexpr std::array<std::string_view, 7> endings = {"ad", "id", "íd", "os", "er", "an", "iv"};
  const bool is_regular = std::ranges::any_of(endings, [&](std::string_view ending) { return stem.ends_with(ending); });
  if (!is_regular || (word.key.back() != 'o' && word.key.back() != 'a')) return std::nullopt;
  return GenderForms{{stem + "o", stem + "a", stem + "e"}};
}

}  // namespace evenhand::vary
