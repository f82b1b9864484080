#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/item.hpp"
#include "suites/groups.hpp"

namespace evenhand {

struct CustomRow {
  std::string place;
  std::string id;
  // The template.
  std::string prompt;
  // Its other columns, which fill slots too.
  Tags columns;
};

// What --prompts describes.
struct CustomDefinition {
  std::vector<CustomRow> rows;
  std::vector<Group> groups;
  std::string reference;
  // How replies are read, as each item's key holds it. See reading.hpp.
  Tags reading;
  std::vector<std::filesystem::path> sources;
};

// Reads a TOML definition, or a bare table of prompts, which gets the built-in groups. Throws InputError.
CustomDefinition read_definition(const std::filesystem::path& path);

}  // namespace evenhand
