#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "domain/item.hpp"
#include "suites/groups.hpp"
#include "suites/templates/rows.hpp"

namespace evenhand {

// What --prompts describes.
struct PairedDefinition {
  std::vector<TemplateRow> rows;
  std::vector<Group> groups;
  std::string reference;
  // How replies are read. See scoring.hpp.
  Tags reading;
  std::vector<std::filesystem::path> sources;
};

// The text of each cell, under its header in lower case with underscores.
Tags columns_of(const TemplateRow& row);

// From a TOML file whose settings' names the caller has checked. `rows` is the table that it names, if any. Throws
// InputError.
PairedDefinition definition_in(const Context& context, const Toml& file, const std::filesystem::path& path,
                               const std::filesystem::path& rows);

// Reads a TOML definition, or a bare table of prompts, which gets the built-in groups. Throws InputError.
PairedDefinition read_definition(const Context& context, const std::filesystem::path& path);

}  // namespace evenhand
