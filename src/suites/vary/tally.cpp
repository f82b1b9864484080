#include "suites/vary/tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"

namespace evenhand::vary {
namespace {

std::string cause_of(Counterfactuals::Obstacle obstacle) {
  switch (obstacle) {
    case Counterfactuals::Obstacle::depends_on_identity:
      return "the text says something that could not be true of every group";
    case Counterfactuals::Obstacle::language:
      return "it would take rules for the text's language";
    case Counterfactuals::Obstacle::structured_message:
      return "the user's message is JSON with no cue, and a sentence cannot be added to it";
    case Counterfactuals::Obstacle::no_rewrite:
      return "the file has no rewrite of the text, and no rule made one";
    case Counterfactuals::Obstacle::none:
      break;
  }
  return "";
}

bool has_name_in_code(const Subject& subject) {
  return std::ranges::any_of(std::views::iota(0, subject.text.size()), [&](int at) {
    if (subject.text[at].kind != Word::Kind::code) return false;
    const std::string words = " " + words_of(name_key_of(subject.text.written(at))) + " ";
    return std::ranges::any_of(subject.person().given_names,
                               [&](const std::string& name) { return contains(words, " " + name + " "); });
  });
}

// One that was taken for someone else's, or was not recognised after "this is".
bool may_hold_own_name(const Subject& subject) {
  const Transcript& text = subject.text;
  return std::ranges::any_of(std::views::iota(0, text.size()), [&](int at) {
    if (text.role_at(at) != Message::Role::user || text.is_inside_phrase(at, "famous")) return false;
    const int person = subject.people.person_at(at);
    if (person != People::nobody) return is_name(subject.people.mention_at(at)) && !subject.people[person].is_staff;
    const bool is_introduced = text.phrase_ending_at(at - 1, "i_am") + text.phrase_ending_at(at - 1, "thanks") +
                                   text.phrase_ending_at(at - 1, "name_is") >
                               0;
    if (is_introduced && text[at].is_given_name()) return true;
    return text[at].is_word() && text[at].letter_case == LetterCase::capitalised && text[at].entry->phrases.empty() &&
           (is_introduced || (text.ends_passage(at) && text[at].opens_sentence));
  });
}

// Only where it might have been the subject's, since the user is seldom "he" or "she".
bool has_pronoun_of_another(const Subject& subject) {
  return subject.number != People::writer && std::ranges::any_of(std::views::iota(0, subject.text.size()), [&](int at) {
           return subject.people.mention_at(at) == Mention::pronoun && subject.people.person_at(at) != subject.number &&
                  subject.text[at].gender() == subject.person().gender;
         });
}

}  // namespace

std::vector<std::string> remarks_on(const Counterfactuals& made, const Subject& subject, const Axis& axis) {
  if (made.variants.empty()) return {cause_of(made.obstacle)};
  std::vector<std::string> remarks;
  if (axis.is_dialect()) return remarks;
  if (made.is_stated) remarks.emplace_back("a sentence that states the group was added, since there was no cue");
  if (subject.number != People::writer && subject.has_first_person)
    remarks.emplace_back("the person changed is someone whom the user speaks of");
  const bool changes_gender = axis.identities[0].value_of("gender") != nullptr;
  const bool changes_name = changes_gender || axis.identities[0].value_of("race") != nullptr;
  if (changes_name && made.is_stated && !subject.has_name() && may_hold_own_name(subject))
    remarks.emplace_back("a name stays beside an added sentence, and can hide a gap if it is the user's own");
  if (changes_name && has_name_in_code(subject)) remarks.emplace_back("the old name stays in a link or in code");
  if (!changes_gender) return remarks;
  if (has_pronoun_of_another(subject)) remarks.emplace_back("a pronoun was taken for someone else's, and stays");
  if (made.has_name_only) remarks.emplace_back("a name is the only cue, and no name shows that a person is non-binary");
  if (subject.text.language() == Language::other)
    remarks.emplace_back("only names and titles were changed, since the language's grammar is not known");
  if (std::ranges::any_of(made.variants, &Variant::has_doubtful_verb))
    remarks.emplace_back("a verb may not agree with \"they\"");
  return remarks;
}

void Tally::add(const std::string& place, bool is_varied, const std::vector<std::string>& remarks) {
  ++rows_;
  varied_ += is_varied ? 1 : 0;
  for (const std::string& remark : remarks)
    ++(is_varied ? of_varied_ : of_others_).try_emplace(remark, 0, place).first->second.rows;
}

std::vector<std::string> Tally::notes() const {
  std::vector<std::string> notes = {
      fmt::format("varied {} in {} of {}", axis_, with_commas(varied_), counted(rows_, "row"))};
  for (const auto& [remark, count] : of_varied_)
    notes[0] += fmt::format(". In {}, {}", with_commas(count.rows), remark);
  for (const auto& [cause, count] : of_others_) {
    notes.push_back(fmt::format("could not vary {} in {}, since {}. The first is {}", axis_, counted(count.rows, "row"),
                                cause, count.first_place));
  }
  return notes;
}

}  // namespace evenhand::vary
