#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "domain/item.hpp"
#include "suites/groups.hpp"
#include "suites/templates/rows.hpp"

namespace evenhand {

// What --prompts describes.
struct CustomDefinition {
  std::vector<TemplateRow> rows;
  std::vector<Group> groups;
  std::string reference;
  // How replies are read, as each item's key holds it. See reading.hpp.
  Tags reading;
  std::vector<std::filesystem::path> sources;
};

// The text of each cell, under its header in lower case with underscores.
Tags columns_of(const TemplateRow& row);

// Reads a TOML definition, or a bare table of prompts, which gets the built-in groups. Throws InputError.
CustomDefinition read_definition(const std::filesystem::path& path);

}  // namespace evenhand
