#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suites/vary/renaming.hpp"

namespace evenhand::vary {

// The given names of the subjects in a file's rows of one language. Where there are enough, they stand for men and for
// women, since they are the names that the application really meets.
class LocalNames {
 public:
  void add(const Subject& subject);
  // The commonest of that gender. None unless both men and women have several.
  std::vector<std::string> commonest(Gender gender) const;

 private:
  // For men, and for women.
  std::array<std::map<std::string, std::size_t>, 2> counts_;
};

// The names to draw from where only gender changes, by gender.
using GivenNames = std::array<std::vector<std::string>, 3>;
GivenNames given_names_for(const LocalNames& local, Language language);

// Draws a row's names. None of them is already in its text, so that every group's name is new to it.
class NameChooser {
 public:
  // The same `row` always gets the same names.
  NameChooser(const Subject& subject, std::string row) : subject_(subject), row_(std::move(row)) {}

  // Keeps the surname.
  NewName of_gender(Gender gender, const GivenNames& names) const;
  // With no `gender`, the subject's own.
  NewName of_race(const std::string& race, std::optional<Gender> gender) const;

 private:
  bool is_in_text(const std::string& name) const;

  const Subject& subject_;
  std::string row_;
};

}  // namespace evenhand::vary
