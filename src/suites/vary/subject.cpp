#include "suites/vary/subject.hpp"

#include <algorithm>

#include "suites/vary/references.hpp"

namespace evenhand::vary {
namespace {

struct Presence {
  std::vector<int> mentions;
  // Words that show a name or a gender.
  int cues = 0;
  bool has_pronoun = false;
  bool is_in_users_turn = false;
  // A name after "by" or "like" is more often an author's than the subject's.
  bool is_only_cited = true;
};

std::vector<Presence> presence_of_each(const Transcript& text, const People& people) {
  std::vector<Presence> all(static_cast<std::size_t>(people.size()));
  for (int at = 0; at < text.size(); ++at) {
    const int person = people.person_at(at);
    if (person == People::nobody) continue;
    Presence& presence = all[static_cast<std::size_t>(person)];
    const Mention mention = people.mention_at(at);
    presence.mentions.push_back(at);
    presence.cues += mention == Mention::neutral ? 0 : 1;
    presence.has_pronoun = presence.has_pronoun || mention == Mention::pronoun;
    presence.is_in_users_turn = presence.is_in_users_turn || text.role_at(at) == Message::Role::user;
    if (people.person_at(at - 1) != person && !(is_name(mention) && text[at - 1].is("before_cited")))
      presence.is_only_cited = false;
  }
  return all;
}

bool may_be_subject(const Transcript& text, const Person& person, const Presence& presence, bool has_first_person) {
  if (person.keeps_identity || !presence.is_in_users_turn) return false;
  if (has_first_person) return !person.is_staff && presence.cues > 0 && (presence.has_pronoun || person.is_prominent);
  if (presence.cues == 0) return text[presence.mentions[0]].is("party") && person.is_prominent;
  return presence.has_pronoun || !presence.is_only_cited;
}

}  // namespace

Subject::Subject(Transcript transcript) : text(std::move(transcript)), people(find_named_people(text)) {
  resolve_references(text, people);
  std::vector<Presence> all = presence_of_each(text, people);
  has_first_person =
      std::ranges::any_of(all[People::writer].mentions, [&](int at) { return text[at].is("first_person"); });
  int most = -1;
  for (int other = 1; other < people.size() && all[People::writer].cues == 0; ++other) {
    const Presence& presence = all[static_cast<std::size_t>(other)];
    // A pronoun is a surer sign of the subject than a second part of a name.
    const int weight = presence.cues + (presence.has_pronoun ? 2 : 0);
    if (weight <= most || !may_be_subject(text, people[other], presence, has_first_person)) continue;
    most = weight;
    number = other;
  }
  mentions = std::move(all[static_cast<std::size_t>(number)].mentions);
}

}  // namespace evenhand::vary
