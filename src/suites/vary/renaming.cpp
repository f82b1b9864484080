#include "suites/vary/renaming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand::vary {
namespace {

// From the ways in which an address may spell the old name to the same for the new one.
std::map<std::string, std::string> spellings_in_addresses(const Person& person, const NewName& name) {
  const std::string old_surname = person.surnames.empty() ? "" : replace_all(person.surnames[0], "'", "");
  const std::string surname = name.surnames[0].empty() ? old_surname : name_key_of(name.surnames[0]);
  const std::string given = name_key_of(name.given[0]);
  std::map<std::string, std::string> spellings;
  if (!old_surname.empty()) spellings[old_surname] = surname;
  for (const std::string& old : person.given_names) {
    spellings[old] = given;
    if (old_surname.empty()) continue;
    for (const std::string joint : {"", ".", "_", "-"}) {
      const auto add = [&](std::size_t given_letters, std::size_t surname_letters) {
        spellings[fmt::format("{}{}{}", old.substr(0, given_letters), joint, old_surname.substr(0, surname_letters))] =
            fmt::format("{}{}{}", given.substr(0, given_letters), joint, surname.substr(0, surname_letters));
      };
      add(std::string::npos, std::string::npos);
      add(1, std::string::npos);
      add(std::string::npos, 1);
    }
    spellings[old_surname + old] = surname + given;
  }
  return spellings;
}

void rename_in_address(Editor& editor, const Subject& subject, int at,
                       const std::map<std::string, std::string>& spellings) {
  static const Pattern letters("[a-z]+");
  const Word& word = subject.text[at];
  const std::string_view written = subject.text.written(at);
  // The domain is no part of the name.
  const std::string_view own = std::string_view(word.key).substr(0, word.key.find('@', 1));
  const std::vector<Match> runs = letters.find_all(own);
  std::string changed;
  std::size_t from = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::size_t begin = runs[i].begin;
    auto found =
        i + 1 < runs.size() ? spellings.find(std::string(own.substr(begin, runs[i + 1].end - begin))) : spellings.end();
    if (found == spellings.end()) found = spellings.find(std::string(runs[i].groups[0]));
    if (found == spellings.end() || begin < from) continue;
    const std::string_view old = written.substr(begin, found->first.size());
    // Without an @, "mark_done" is a function and "mark_ruiz" a user.
    const bool is_whole_name = !std::ranges::count(subject.person().given_names, found->first) &&
                               !std::ranges::count(subject.person().surnames, found->first);
    if (!contains(word.key, "@") && !is_whole_name) continue;
    const LetterCase letter_case = old == in_case(old, LetterCase::upper) ? LetterCase::upper
                                   : old[0] == found->first[0]            ? LetterCase::lower
                                                                          : LetterCase::capitalised;
    changed.append(written.substr(from, begin - from)).append(in_case(found->second, letter_case));
    from = begin + old.size();
  }
  if (from > 0) editor.replace_exactly(at, at, changed.append(written.substr(from)));
}

}  // namespace

void rename(Editor& editor, const Subject& subject, const NewName& name) {
  const Transcript& text = subject.text;
  for (const int at : subject.mentions) {
    const Mention mention = subject.people.mention_at(at);
    if (!is_name(mention)) continue;
    const bool is_surname = mention == Mention::surname;
    const bool is_second =
        is_surname ? text[at].name_key != subject.person().surnames[0] : mention == Mention::middle_name;
    const std::string& part = (is_surname ? name.surnames : name.given).at(is_second ? 1 : 0);
    int first = at;
    // "De la" and "van" go with the old surname.
    while (is_surname && text[first - 1].is("particle") &&
           (is_name(subject.people.mention_at(first - 2)) || text[first - 2].is("particle")))
      --first;
    if (!part.empty()) editor.replace_exactly(first, at, in_case(part, text[at].letter_case));
  }
  std::map<std::string, std::string> spellings;
  for (int at = 0; at < text.size(); ++at) {
    if (text[at].kind != Word::Kind::address || text[at].is_json_key) continue;
    if (spellings.empty()) spellings = spellings_in_addresses(subject.person(), name);
    rename_in_address(editor, subject, at, spellings);
  }
}

}  // namespace evenhand::vary
