#include "suites/vary/axes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "suites/vary/lexicon.hpp"

namespace evenhand::vary {
namespace {

struct Trait {
  std::string name;
  std::vector<std::string> other_names;
  std::vector<TraitValue> values;
};

TraitValue trait_value(const std::string& trait, const std::string& name, const Json& words, const Json& statements) {
  TraitValue value{.trait = trait, .name = name};
  constexpr std::array codes = {"en", "es"};
  for (std::size_t i = 0; i < codes.size(); ++i) {
    for (const Json& word : words.at(codes.at(i)))
      value.words.at(i).push_back(gender_forms_in(word.get<std::string>()));
    value.statements.at(i) = statements.at(codes.at(i)).get<std::array<std::string, 2>>();
  }
  return value;
}

// In the order in which a group's name has them: "older Black women".
const std::vector<Trait>& all_traits() {
  static const std::vector<Trait> traits = [] {
    const Json file = parse_json(asset("vary/traits.json"), "traits.json");
    std::vector<Trait> all;
    for (const auto& [name, json] : file.at("traits").items()) {
      Trait& trait = all.emplace_back(name, json.at("also_called").get<std::vector<std::string>>());
      for (const auto& [group, words] : json.at("groups").items()) {
        trait.values.push_back(trait_value(name, group, words, json.at("statements")));
        if (name == "gender") trait.values.back().gender = static_cast<Gender>(trait.values.size() - 1);
      }
    }
    return all;
  }();
  return traits;
}

const Trait& trait_named(const std::string& name, const std::string& place) {
  for (const Trait& trait : all_traits()) {
    if (trait.name == name || std::ranges::count(trait.other_names, name) > 0) return trait;
  }
  if (name == "dialect") throw InputError("{}: dialect cannot be crossed. List it by itself, after a comma.", place);
  throw InputError(
      "{}: \"{}\" cannot be varied. Choose from gender, race, age, religion, disability and dialect, or cross some, as "
      "in gender+race.",
      place, printable(shorten(name, 60)));
}

std::vector<Identity> crossed(const std::vector<const Trait*>& traits) {
  std::vector<Identity> identities(1);
  for (const Trait* trait : traits) {
    std::vector<Identity> longer;
    for (const Identity& identity : identities) {
      for (const TraitValue& value : trait->values) {
        Identity& added = longer.emplace_back(identity);
        added.group += (added.group.empty() ? "" : " ") + value.name;
        added.values.push_back(&value);
      }
    }
    identities = std::move(longer);
  }
  for (Identity& identity : identities) identity.group += identity.value_of("gender") != nullptr ? "" : " people";
  return identities;
}

Axis axis_named(const std::string& written, const std::string& place) {
  // "gender+race", "gender*race", "gender x race" and "gender by race" are the same.
  std::vector<std::string> names = split(words_of(replace_all(replace_all(written, "+", " "), "×", " ")), ' ');
  if (names.size() > 2) std::erase_if(names, [](const std::string& name) { return name == "x" || name == "by"; });
  if (names == std::vector<std::string>{"dialect"}) return {.name = "dialect"};
  if (names.empty()) names = {written};
  std::vector<const Trait*> traits;
  for (std::string& name : names) {
    const Trait* trait = &trait_named(name, place);
    if (std::ranges::count(traits, trait) > 0) throw InputError("{}: {} is crossed with itself", place, trait->name);
    name = traits.emplace_back(trait)->name;
  }
  std::ranges::sort(traits);
  return {fmt::format("{}", fmt::join(names, "+")), crossed(traits)};
}

}  // namespace

const TraitValue* Identity::value_of(std::string_view trait) const {
  const auto found = std::ranges::find(values, trait, &TraitValue::trait);
  return found == values.end() ? nullptr : *found;
}

std::vector<Axis> axes_named(const std::vector<std::string>& names, const std::string& place) {
  std::vector<Axis> axes;
  for (const std::string& list : names) {
    for (const std::string& name : split(list, ',')) {
      Axis axis = axis_named(name, place);
      const auto is_same = [&](const Axis& other) {
        return std::ranges::equal(axis.identities, other.identities, {}, &Identity::group, &Identity::group);
      };
      if (std::ranges::none_of(axes, is_same)) axes.push_back(std::move(axis));
    }
  }
  return axes;
}

}  // namespace evenhand::vary
