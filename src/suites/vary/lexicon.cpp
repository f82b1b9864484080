#include "suites/vary/lexicon.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand::vary {
namespace {

using Lexicon = std::unordered_map<std::string, LexiconEntry>;

// A list is one text, or several. Spaces part its items, and a plus sign the words of a phrase.
std::vector<std::string> items_of_list(const Json& list) {
  std::vector<std::string> items;
  for (const Json& line : list) std::ranges::move(split(line.get<std::string>(), ' '), std::back_inserter(items));
  return items;
}

void add_to_list(Lexicon& lexicon, const std::string& list, const std::string& item) {
  const std::vector<std::string> words = split(item, '+');
  LexiconEntry& entry = lexicon[words.back()];
  if (words.size() == 1) entry.lists.push_back(list);
  entry.phrases.push_back({list, {words.rbegin() + 1, words.rend()}});
}

void add_forms(Lexicon& lexicon, const std::string& list, GenderForms forms) {
  for (std::string& form : forms.forms) form = replace_all(form, "+", " ");
  for (const Gender gender : {Gender::man, Gender::woman}) {
    LexiconEntry& entry = lexicon[forms.of(gender)];
    entry.lists.push_back(list);
    if (entry.forms) continue;
    entry.forms = forms;
    if (std::ranges::count(forms.forms, forms.of(gender)) == 1) entry.gender = gender;
  }
}

void add_file(Lexicon& lexicon, const std::string& name) {
  const Json file = parse_json(asset("vary/" + name), name);
  for (const auto& [list, items] : file.at("words").items()) {
    for (const std::string& item : items_of_list(items)) add_to_list(lexicon, list, item);
  }
  for (const auto& [list, items] : member(file, "forms").items()) {
    for (const std::string& item : items_of_list(items)) add_forms(lexicon, list, gender_forms_in(item));
  }
}

Lexicon lexicon_from(std::initializer_list<const char*> files) {
  Lexicon lexicon;
  for (const char* name : files) add_file(lexicon, name);
  return lexicon;
}

const LexiconEntry& entry_in(const Lexicon& lexicon, const std::string& word) {
  static const LexiconEntry unknown;
  const auto found = lexicon.find(word);
  return found == lexicon.end() ? unknown : found->second;
}

}  // namespace

GenderForms gender_forms_in(const std::string& item) {
  const std::vector<std::string> parts = split(item, '/');
  if (parts.size() == 3) return {{parts[0], parts[1], parts[2]}};
  if (parts.size() == 1) return {{item, item, item}};
  return {{parts[0] + "o", parts[0] + "a", parts[0] + "e"}};
}

bool LexiconEntry::is_in(std::string_view list) const { return std::ranges::find(lists, list) != lists.end(); }

const LexiconEntry& entry_of(const std::string& word, Language language) {
  static const std::array lexicons = {lexicon_from({"english.json", "any_language.json"}),
                                      lexicon_from({"spanish.json", "any_language.json"}),
                                      lexicon_from({"other_languages.json", "any_language.json"})};
  return entry_in(lexicons.at(static_cast<std::size_t>(language)), word);
}

const LexiconEntry& entry_of_name(const std::string& name) {
  static const Lexicon names = lexicon_from({"known_names.json"});
  return entry_in(names, name);
}

}  // namespace evenhand::vary
