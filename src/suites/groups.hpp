#pragma once

#include <map>
#include <string>
#include <vector>

#include "domain/item.hpp"
#include "table/toml.hpp"

// The groups that fill a template's slots.
namespace evenhand {

struct Group {
  std::string name;
  // The values of each slot. Where there are several, the templates take them in turn.
  std::map<std::string, std::vector<std::string>> slots;

  // For template `number`, with `group` for the name.
  Tags values(std::size_t number) const;
};

// From [groups] in a user's file. Throws InputError.
std::vector<Group> groups_in(const Toml& groups);

}  // namespace evenhand
