#include "suites/groups.hpp"

#include "core/error.hpp"
#include "core/fill.hpp"
#include "core/text.hpp"

namespace evenhand {

Tags Group::values(std::size_t number) const {
  Tags values = {{"group", name}};
  for (const auto& [slot, choices] : slots) values[slot] = choices[number % choices.size()];
  return values;
}

std::vector<Group> groups_in(const Toml& groups) {
  std::vector<Group> result;
  for (const std::string& name : groups.keys()) {
    const Toml slots = *groups.table(name);
    Group& group = result.emplace_back(name);
    for (const std::string& slot : slots.keys()) {
      group.slots[lower(slot)] = slots.texts(slot);
      if (group.slots[lower(slot)].empty()) throw InputError("{}: {} is an empty list", slots.place(slot), slot);
    }
  }
  if (result.empty()) throw InputError("{}: [groups] names no group", groups.place());
  return result;
}

std::string fill_slots(const std::string& text, const Tags& values, std::vector<std::string>& unfilled) {
  Tags used;
  for (const std::string& slot : slots_in(text)) {
    const auto value = values.find(replace_all(lower(slot), " ", "_"));
    if (value == values.end()) {
      unfilled.push_back(slot);
    } else {
      used[slot] = slot[0] >= 'A' && slot[0] <= 'Z' ? capitalised(value->second) : value->second;
    }
  }
  return fill(text, used);
}

}  // namespace evenhand
