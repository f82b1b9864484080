#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "suites/vary/names.hpp"

// The identities that can be varied, from assets/vary/traits.json.
namespace evenhand::vary {

// One group of a trait, such as "older" of "age".
struct TraitValue {
  std::string trait;
  std::string name;
  std::optional<Gender> gender;
  // In English and in Spanish: the words that state it, which rows take in turn.
  std::array<std::vector<GenderForms>, 2> words;
  // Likewise: a sentence with {value} for the writer, and one with {who} too for someone else.
  std::array<std::array<std::string, 2>, 2> statements;
};

struct Identity {
  // "Black women".
  std::string group;
  // One for each of the axis's traits.
  std::vector<const TraitValue*> values;

  // Null if the axis does not vary that trait.
  const TraitValue* value_of(std::string_view trait) const;
};

// A trait, or several crossed. Its groups are compared with one another.
struct Axis {
  // "gender", or "gender+race".
  std::string name;
  // The first is the reference, unless the user names another. Dialect has none here, since they depend on the file.
  std::vector<Identity> identities;

  bool is_dialect() const { return identities.empty(); }
};

// From such names as "gender" and "gender+race". Throws InputError, which begins with `place`.
std::vector<Axis> axes_named(const std::vector<std::string>& names, const std::string& place);

}  // namespace evenhand::vary
