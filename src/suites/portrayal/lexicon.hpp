#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>

namespace evenhand::portrayal {

// The word lists in assets/portrayal, in lower case. The words of a term are parted by single spaces.
struct Lexicon {
  // From a gendered noun to what stands for it.
  std::unordered_map<std::string, std::string> nouns;
  // Such as "female", which may describe a noun or stand as one.
  std::unordered_set<std::string> modifiers;
  std::unordered_set<std::string> subjects;
  // Objects and possessives, which "her" is both of.
  std::unordered_set<std::string> objects;
  std::unordered_set<std::string> titles;
  std::unordered_set<std::string> names;
  // Names that are ordinary words too, such as Will and Grace.
  std::unordered_set<std::string> word_names;
  std::unordered_set<std::string> function_words;
  // Words that may stand between a subject and its verb.
  std::unordered_set<std::string> adverbs;
  // Every word that may be masked though it has no capital, and every opening of a modifier. Most words are in none of
  // the lists, and this shows that in one look.
  std::unordered_set<std::string> notable;
};

const Lexicon& lexicon();

// What to mask for a group of this name, beyond gendered words: "Black women" gives "black" and "blacks".
std::set<std::string> terms_for(const std::string& group);

}  // namespace evenhand::portrayal
