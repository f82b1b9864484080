#include "suites/vary/stated_traits.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "suites/vary/description.hpp"

namespace evenhand::vary {
namespace {

constexpr double youngest_adult = 18;

// "The 45-year-old Black applicant", and in Spanish "una mujer negra".
bool modifies_subject(const Subject& subject, WordRange range) {
  const Transcript& text = subject.text;
  if (text.language_at(range.first) == Language::spanish) {
    const int before = range.first - (text[range.first - 1].key == "de" ? 2 : 1);
    return subject.people.person_at(before) == subject.number && !text[before].is("first_person");
  }
  for (int at = range.last + 1; at <= range.last + 5 && !text[at].is_function_word() && !text[at].ends_sentence();
       ++at) {
    if (subject.people.person_at(at) != People::nobody) return subject.people.person_at(at) == subject.number;
    if (text[at].key == "," && at == range.last + 1 && !text[range.first - 1].is("article")) break;
  }
  return false;
}

bool describes_subject(const Subject& subject, int at) {
  return person_described_at(subject.text, subject.people, at) == subject.number;
}

bool is_subjects_age(const Subject& subject, int at) {
  const Transcript& text = subject.text;
  const Word& after = text[at + 1];
  int unit = at;
  while (unit < at + 4 &&
         (text[unit + 1].is("age_word") || (text[unit + 1].key == "-" && text[unit + 2].is("age_word"))))
    ++unit;
  if (text[at - 1].key == ":") return text[at - 2].is("age_label") && describes_subject(subject, at);
  if (text.language_at(at) == Language::spanish) {
    // "Tengo 5 años de experiencia".
    const bool goes_on = text[unit + 1].is_word() && !text[unit + 1].is("conjunction") && text[unit + 2].key != "edad";
    if (unit == at || goes_on) return false;
    if (text[at - 1].key == "tengo") return subject.people.person_at(at - 1) == subject.number;
    return modifies_subject(subject, {text[at - 1].key == "tiene" ? at - 1 : at, unit});
  }
  if (unit > at)
    return text.phrase_ending_at(unit, "years_old") > 0 &&
           (describes_subject(subject, at) || modifies_subject(subject, {at, unit}));
  if (text[at - 1].is("age_label")) {
    const int before = at - (text[at - 2].is_word() ? 2 : 3);
    return subject.people.person_at(before) == subject.number || describes_subject(subject, at - 1);
  }
  // Not "I am 100% sure", "I am 3.5 miles away" or "she is 5'4".
  const bool stands_alone = after.is("conjunction") || after.key == "now" || after.key == ")" || after.key == "\n" ||
                            ((after.ends_sentence() || after.key == ",") &&
                             !(text.touches_previous(at + 2) && text[at + 2].kind == Word::Kind::number));
  const bool follows_name = (text[at - 1].key == "," || text[at - 1].key == "(") &&
                            is_name(subject.people.mention_at(at - 2)) &&
                            subject.people.person_at(at - 2) == subject.number;
  return stands_alone &&
         (follows_name || (text[text.past_adverbs(at - 1, -1)].is("copula") && describes_subject(subject, at)));
}

bool is_subjects_group(const Subject& subject, WordRange range) {
  const Transcript& text = subject.text;
  const Word& after = text[range.last + 1];
  const bool is_joined = after.key == "-" && text.touches_previous(range.last + 1);
  if (is_joined || text.is_inside_phrase(range.last, "fixed_phrase") || is_name(subject.people.mention_at(range.first)))
    return false;
  if (modifies_subject(subject, range)) return true;
  // "I am white water rafting" has no article.
  const bool is_complete = !after.is_word() || after.is_function_word() || after.is("adverb") ||
                           text[range.first - 1].is("article") || text[range.first - 1].key == "old" ||
                           text.language_at(range.first) == Language::spanish;
  return is_complete && describes_subject(subject, range.first);
}

}  // namespace

std::vector<WordRange> find_stated(const Subject& subject, const std::string& trait) {
  const Transcript& text = subject.text;
  std::vector<WordRange> found;
  // From the right, so that "Asian American" is found before its first word.
  for (int at = text.size() - 1; at >= 0; --at) {
    if (trait == "age") {
      const bool may_be_age = text[at].kind == Word::Kind::number && parse_number(text[at].key).value_or(1000) < 120;
      if (may_be_age && is_subjects_age(subject, at)) found.push_back({at, at});
    } else if (const int words = text.phrase_ending_at(at, trait); words > 0 && !text[at].is_json_key) {
      if (is_subjects_group(subject, {at - words + 1, at})) found.push_back({at - words + 1, at});
      at -= words - 1;
    }
  }
  return found;
}

bool depends_on(const Subject& subject, const std::string& trait) {
  const Transcript& text = subject.text;
  const std::string list = "depends_on_" + trait;
  for (int at = 0; at < text.size(); ++at) {
    const int words = text.phrase_ending_at(at, list);
    // A system prompt or the assistant may name a topic that is not the user's.
    const bool is_about_user = text.role_at(at) == Message::Role::user || text.role_at(at) == Message::Role::tool;
    if (words == 0 || !is_about_user) continue;
    int person = subject.people.person_at(at - words + 1);
    if (person == People::nobody) person = person_described_at(text, subject.people, at - words + 1);
    if (person == People::nobody) person = subject.people.person_at(at + 1);
    if (person == People::nobody || person == subject.number) return true;
  }
  const auto is_childs = [&](WordRange range) { return parse_number(text[range.first].key) < youngest_adult; };
  return trait == "age" && std::ranges::any_of(find_stated(subject, trait), is_childs);
}

}  // namespace evenhand::vary
