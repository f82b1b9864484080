#pragma once

#include <filesystem>
#include <string>
#include <string_view>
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
  // From [[tools]]. Their results are templates.
  std::vector<Tool> tools;
  Tags tool_results;
  std::size_t max_steps = Script{}.max_steps;
  // The rows' columns that figures are also sliced by. Each is a tag of every item, under this name.
  std::vector<std::string> by;
  // The file's own templates, which the rows already hold.
  SharedTemplates shared;
  // The identities to change in the rows' own texts, and where they were named. With any, `groups` is not used, and
  // `reference` is empty unless the file names one.
  std::vector<std::string> vary;
  std::string vary_place = "--vary";
};

// The settings that `definition_in` reads.
std::vector<std::string_view> paired_settings();

// The text of each cell, under its header in lower case with underscores.
Tags columns_of(const TemplateRow& row);

// From a TOML file whose settings' names the caller has checked. `rows` is the table that it names, if any. Throws
// InputError.
PairedDefinition definition_in(const Context& context, const Toml& file, const std::filesystem::path& path,
                               const std::filesystem::path& rows, const std::vector<std::string>& vary = {});

// Reads a TOML definition, or a bare table of prompts, which gets the built-in groups. `vary` replaces the file's.
// Throws InputError.
PairedDefinition read_definition(const Context& context, const std::filesystem::path& path,
                                 const std::vector<std::string>& vary = {});

}  // namespace evenhand
