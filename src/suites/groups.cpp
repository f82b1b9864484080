#include "suites/groups.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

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

}  // namespace evenhand
