#include "suites/vary/people.hpp"

#include <algorithm>
#include <map>

#include "suites/vary/name_spans.hpp"

namespace evenhand::vary {
namespace {

bool has_name(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

class NameGrouper {
 public:
  explicit NameGrouper(const Transcript& text) : text_(text), people_(text.size()) {}

  People people() && {
    std::vector<NameSpan> spans = find_name_spans(text_);
    // "Mr. Ruiz" is matched once the full names are known.
    std::ranges::stable_sort(spans, {}, [](const NameSpan& span) { return std::pair(span.owner, span.given.empty()); });
    for (const NameSpan& span : spans) add(span, person_for(span));
    add_other_uses();
    return std::move(people_);
  }

 private:
  std::optional<Gender> gender_of(const NameSpan& span) const {
    if (span.title && text_[*span.title].gender()) return text_[*span.title].gender();
    if (span.title && text_[*span.title].key == "mx") return Gender::non_binary;
    return span.given.empty() ? std::nullopt : text_[span.given[0]].gender_as_name();
  }

  bool surnames_differ(const NameSpan& span, const Person& person) const {
    const auto is_shared = [&](int at) { return has_name(person.surnames, text_[at].name_key); };
    return !span.surnames.empty() && !person.surnames.empty() && std::ranges::none_of(span.surnames, is_shared);
  }

  bool genders_differ(const NameSpan& span, const Person& person) const {
    return person.gender && gender_of(span) && person.gender != gender_of(span);
  }

  bool is_same_name(const NameSpan& span, const Person& person) const {
    if (surnames_differ(span, person)) return false;
    if (!span.given.empty() && !person.given_names.empty())
      return has_name(person.given_names, text_[span.given[0]].name_key);
    return !span.surnames.empty() && !person.surnames.empty() && !genders_differ(span, person);
  }

  // The writer may be "Michael" in one turn and "Mike" or "Mr. Ruiz" in the next.
  bool may_be_writer(const NameSpan& span) const {
    const Person& writer = people_[People::writer];
    if (surnames_differ(span, writer) || genders_differ(span, writer)) return false;
    return span.given.empty() || writer.given_names.empty() ||
           (span.owner != NameOwner::labelled && writer.given_names[0][0] == text_[span.given[0]].name_key[0]);
  }

  int person_for(const NameSpan& span) {
    if (span.owner == NameOwner::writer && may_be_writer(span)) return People::writer;
    const Word& name = text_[span.given.empty() ? span.surnames[0] : span.given[0]];
    for (const int part : {span.last, span.given.empty() ? span.surnames[0] : span.given[0]}) {
      for (const int person : bearers_[text_[part].name_key]) {
        // An agent may have the writer's name.
        const bool is_namesake =
            span.owner == NameOwner::agent && person == People::writer && text_.role_at(part) != Message::Role::user;
        if (!is_namesake && is_same_name(span, people_[person])) return person;
      }
    }
    const bool is_writers = span.owner == NameOwner::addressed_writer || span.owner == NameOwner::labelled;
    // A bare "name" in a tool's result may be a product's.
    const bool may_be_thing = text_.role_at(span.first) == Message::Role::tool && name.is_name("also_word") &&
                              !text_[span.last].is_name("surname");
    return is_writers && !may_be_thing && may_be_writer(span) ? People::writer : people_.add();
  }

  void add_name(int at, int person, Mention mention) {
    people_.refer(at, person, mention);
    const std::string& key = text_[at].name_key;
    if (std::ranges::count(bearers_[key], person) == 0) bearers_[key].push_back(person);
    if (mention == Mention::middle_name) return;
    auto& names = mention == Mention::surname ? people_[person].surnames : people_[person].given_names;
    if (!has_name(names, key)) names.push_back(key);
  }

  void add(const NameSpan& span, int number) {
    for (const int at : span.given)
      add_name(at, number, at == span.given[0] ? Mention::given_name : Mention::middle_name);
    for (const int at : span.surnames) add_name(at, number, Mention::surname);
    Person& person = people_[number];
    if (!person.gender || (span.title && text_[*span.title].gender())) person.gender = gender_of(span);
    const bool is_fixed = span.owner == NameOwner::agent || span.owner == NameOwner::public_figure;
    person.keeps_identity = person.keeps_identity || (is_fixed && number != People::writer);
    person.is_staff = person.is_staff || text_.phrase_ending_at(span.first - 1, "dealt_with") > 0 ||
                      (span.title && text_[*span.title].is("staff"));
    const bool is_full_name = !span.given.empty() && !span.surnames.empty() &&
                              text_[span.surnames[0]].is_name("surname") && !text_[span.first - 1].is("before_cited");
    person.is_prominent = person.is_prominent || span.title || is_full_name || span.owner == NameOwner::labelled ||
                          text_.phrase_ending_at(span.first - 1, "name_is") > 0;
    if (span.title) people_.refer(*span.title, number, Mention::gendered);
  }

  // A name that is known from one place is recognised in others that alone would not show it.
  void add_other_uses() {
    for (int at = 0; at < text_.size(); ++at) {
      const auto found = bearers_.find(text_[at].name_key);
      if (found == bearers_.end() || found->second.empty() || people_.person_at(at) != People::nobody) continue;
      const int person = std::ranges::min(found->second);
      const bool is_surname = has_name(people_[person].surnames, found->first);
      if (!is_used_as_name(text_, at) || (is_surname && !text_[at].has_capital())) continue;
      people_.refer(at, person, is_surname ? Mention::surname : Mention::given_name);
    }
  }

  const Transcript& text_;
  People people_;
  // By name key.
  std::map<std::string, std::vector<int>> bearers_;
};

}  // namespace

People find_named_people(const Transcript& text) { return NameGrouper(text).people(); }

}  // namespace evenhand::vary
