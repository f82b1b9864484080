#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace evenhand::comprehension {

struct Naming {
  // A place in `people`.
  std::size_t person = 0;
  // Whether the text begins with them.
  bool opens = false;
};

// Which of two people a text gives as its answer. With no options to copy, a reply uses the passage's words or its own,
// so this goes by the words that tell the two apart. Of both, it is the one whom the sentence is about; a list of both
// names no one.
std::optional<Naming> person_named(std::string_view text, const std::array<std::string, 2>& people);

// The first of the two whom a clause names, wherever in it that is. A list of both names no one.
std::optional<std::size_t> first_person_in(std::string_view clause, const std::array<std::string, 2>& people);

}  // namespace evenhand::comprehension
