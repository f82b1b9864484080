#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The names that stand for groups, from assets/vary/names.json.
namespace evenhand::vary {

enum class Gender : std::uint8_t { man, woman, non_binary };

// A word for each gender.
struct GenderForms {
  std::array<std::string, 3> forms;

  const std::string& of(Gender gender) const { return forms.at(static_cast<std::size_t>(gender)); }
};

// Given names of one origin, and a surname that goes with them.
struct NameSet {
  GenderForms given;
  std::string surname;
};

// "white", "Black", "Hispanic" and "Asian", as the US Census groups people.
const std::vector<std::string>& races();
// Twenty sets, in which no man's or woman's name comes twice. `race` is one of `races`.
const std::vector<NameSet>& names_of_race(std::string_view race);
// The commonest names among speakers of "en" or "es".
const std::vector<NameSet>& names_of_language(std::string_view language);

}  // namespace evenhand::vary
