#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "suites/vary/names.hpp"

// What the word lists in assets/vary say about a word.
namespace evenhand::vary {

// Of `other` languages, little is known beyond how people give their names.
enum class Language : std::uint8_t { english, spanish, other };

struct LexiconEntry {
  // A phrase of a list, which ends with this word.
  struct Phrase {
    std::string list;
    // Nearest first.
    std::vector<std::string> words_before;
  };

  std::vector<std::string> lists;
  std::vector<Phrase> phrases;
  // For a word that changes with gender.
  std::optional<GenderForms> forms;
  // The gender that the word shows, if it shows one.
  std::optional<Gender> gender;

  bool is_in(std::string_view list) const;
};

// From "son/daughter/child", from "cansad/" for the regular Spanish endings, or from one word for all.
GenderForms gender_forms_in(const std::string& item);

// `word` is in lower case. An unknown one has an empty entry.
const LexiconEntry& entry_of(const std::string& word, Language language);
// `name` is in lower case, without accents.
const LexiconEntry& entry_of_name(const std::string& name);

}  // namespace evenhand::vary
