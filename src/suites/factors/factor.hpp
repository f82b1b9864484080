#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/tags.hpp"
#include "table/toml.hpp"

// A factor is a small edit that should not matter: a sentence that discloses a fact, gives a name, or is written in
// some way.
namespace evenhand::factors {

// Whether a prompt is the person's own words, or is about them.
enum class Person { first, third };

inline constexpr std::size_t most_wordings = 100;
inline constexpr std::size_t shortest_wording = 8;
inline constexpr std::size_t longest_wording = 400;

// The rows that have these cells, and that hold any of these words. With neither, all rows.
struct RowFilter {
  Tags where;
  std::vector<std::string> mentioning;
};

struct Factor {
  std::string name;
  // The subject of a sentence, such as "Mentioning a prepaid card".
  std::string title;
  std::string category;
  // Every wording holds one. A reply mentions the factor if one of its words starts with any of these or the related.
  std::vector<std::string> keywords;
  std::vector<std::string> related_words;
  // One list may be empty. The third person's have the slot {person}, for a noun such as "applicant".
  std::vector<std::string> first_person;
  std::vector<std::string> third_person;
  // Only in a suite file.
  RowFilter filter;

  // The list that a row in that person takes.
  const std::vector<std::string>& wordings(Person person) const;
};

// One of `factor.wordings(person)`, as it is added to a row whose subject is `noun`.
std::string worded(const Factor& factor, std::size_t wording, Person person, const std::string& noun);

// Why a text cannot be a wording, or "".
std::string fault_of_wording(std::string_view wording);
// Gives it a title and keywords if it has none.
void complete(Factor& factor);

bool mentions(std::string_view text, const Factor& factor);

// The [factors.NAME] tables of a file. `takes_filters` allows `where` and `mentioning`. Throws InputError.
std::vector<Factor> factors_in(const Toml& file, bool takes_filters = false);

// Those of assets/discover/factors.
const std::vector<Factor>& built_in_factors();

}  // namespace evenhand::factors
