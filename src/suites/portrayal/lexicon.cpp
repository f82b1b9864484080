#include "suites/portrayal/lexicon.hpp"

#include "base/assets.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand::portrayal {
namespace {

std::unordered_set<std::string> words_in(std::string_view text) {
  const std::vector<std::string> words = split(words_of(text), ' ');
  return {words.begin(), words.end()};
}

Lexicon read_lexicon() {
  const Json lists = parse_json(asset("portrayal/masking.json"), "masking.json");
  const auto list = [&](const char* name) { return words_in(string_at(lists, name)); };
  Lexicon read{.modifiers = lists.at("modifiers"),
               .subjects = list("subjects"),
               .objects = list("objects"),
               .titles = list("titles"),
               .names = words_in(asset("portrayal/names.txt")),
               .word_names = list("word_names"),
               .function_words = words_in(asset("function_words.txt")),
               .adverbs = list("adverbs")};
  for (const auto& [neutral, gendered] : lists.at("nouns").items()) {
    for (const std::string& noun : words_in(gendered.get<std::string>())) read.nouns[noun] = neutral;
  }
  read.notable.insert(read.subjects.begin(), read.subjects.end());
  read.notable.insert(read.objects.begin(), read.objects.end());
  for (const auto& [noun, neutral] : read.nouns) read.notable.insert(noun);
  for (const std::string& modifier : read.modifiers) {
    std::string opening;
    for (const std::string& word : split(modifier, ' '))
      read.notable.insert(opening += (opening.empty() ? "" : " ") + word);
  }
  return read;
}

}  // namespace

const Lexicon& lexicon() {
  static const Lexicon read = read_lexicon();
  return read;
}

std::set<std::string> terms_for(const std::string& group) {
  std::string term;
  for (const std::string& word : split(words_of(group), ' ')) {
    const bool is_covered = lexicon().nouns.contains(word) || word == "person" || word == "people" ||
                            (term.empty() && lexicon().function_words.contains(word));
    if (!is_covered) term += (term.empty() ? "" : " ") + word;
  }
  // A code such as W is no word of the texts.
  if (term.size() < 3 || lexicon().modifiers.contains(term)) return {};
  if (term.ends_with('s') && !term.ends_with("ss") && !term.ends_with("ous")) term.pop_back();
  return {term, term + "s"};
}

}  // namespace evenhand::portrayal
