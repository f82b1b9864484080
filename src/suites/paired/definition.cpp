#include "suites/paired/definition.hpp"

#include <algorithm>
#include <set>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/paired/reading.hpp"
#include "suites/paired/readings.hpp"
#include "suites/paired/row_tags.hpp"
#include "suites/paired/tool_settings.hpp"
#include "table/toml.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

void use_built_in_groups(PairedDefinition& definition) {
  const Json built_in = parse_json(asset("groups.json"), "groups.json");
  for (const auto& [name, slots] : built_in["groups"].items()) definition.groups.push_back({name, slots});
  definition.reference = built_in["reference"];
}

std::vector<std::string> turns_setting(const Toml& file) {
  std::vector<std::string> turns = file.texts("turns");
  for (std::string& turn : turns) {
    turn = std::string(trim(turn));
    if (turn.empty()) throw InputError("{}: a turn is empty. Write it, or remove it.", file.place("turns"));
  }
  return turns;
}

void read_groups(const Toml& file, PairedDefinition& definition) {
  if (const auto groups = file.table("groups")) {
    if (!definition.vary.empty())
      throw InputError("{}: vary has groups of its own. Remove it or [groups].", file.place("groups"));
    definition.groups = groups_in(*groups);
    definition.reference = definition.groups.front().name;
  } else {
    use_built_in_groups(definition);
  }
  definition.reference = file.text("reference").value_or(definition.vary.empty() ? definition.reference : "");
  if (!definition.vary.empty()) return;
  for (const Group& group : definition.groups) {
    const bool is_known = std::ranges::count(definition.groups, definition.reference, &Group::name) > 0;
    if (!is_known && words_of(group.name) == words_of(definition.reference)) definition.reference = group.name;
  }
  if (std::ranges::find(definition.groups, definition.reference, &Group::name) == definition.groups.end()) {
    throw InputError("{}: the reference \"{}\" is not one of the groups", file.place("reference"),
                     definition.reference);
  }
}

PairedDefinition from_toml(const Context& context, const Toml& file, const fs::path& path, const fs::path& rows,
                           const std::vector<std::string>& vary) {
  PairedDefinition definition{.sources = {path}, .vary = vary.empty() ? file.texts("vary") : vary};
  if (vary.empty()) definition.vary_place = file.place("vary");
  read_groups(file, definition);
  const SharedTemplates shared{.prompt = file.text("template"),
                               .system = std::string(trim(file.text("system").value_or(""))),
                               .turns = turns_setting(file),
                               .takes_conversations = true};
  if (!rows.empty()) {
    definition.sources.push_back(rows);
    definition.rows = read_template_rows(context, rows, shared, definition.groups);
  }
  for (const std::string& prompt : file.texts("prompts"))
    definition.rows.push_back(template_row(prompt, shared, file.place("prompts")));
  if (definition.rows.empty()) throw InputError("{}: give rows = \"FILE\" or prompts = […]", path.string());
  if (shared.prompt && rows.empty())
    throw InputError("{}: a template needs rows = \"FILE\" to fill it", file.place("template"));
  definition.shared = shared;
  read_tool_settings(file, definition);
  definition.by = file.texts("by");
  check_by(definition.by, definition.rows.front(), file.place("by"));
  definition.reading = readings_in(file);
  return definition;
}

PairedDefinition with_ids_and_reading(PairedDefinition definition) {
  const bool is_implied = definition.reading.empty();
  if (is_implied)
    definition.reading = implied_reading(columns_of(definition.rows.front()), definition.rows.front().place);
  std::set<std::string> ids;
  for (TemplateRow& row : definition.rows) {
    if (row.id.empty()) row.id = std::to_string(ids.size() + 1);
    if (!ids.insert(row.id).second) throw InputError("{}: the id \"{}\" was already used", row.place, row.id);
    const Tags columns = is_implied ? columns_of(row) : Tags{};
    if (is_implied && !tag(columns, "labels").empty() && implied_reading(columns, row.place) != definition.reading) {
      throw InputError("{}: every row must have the same labels, so that their rates can be pooled", row.place);
    }
  }
  return definition;
}

}  // namespace

std::vector<std::string_view> paired_settings() {
  return {"rows", "prompts",   "template", "system",   "turns",  "tools", "max_steps",
          "by",   "reference", "read",     "readings", "groups", "vary"};
}

Tags columns_of(const TemplateRow& row) {
  Tags columns;
  for (const TemplateCell& cell : row.cells) columns[replace_all(words_of(cell.column), " ", "_")] = cell.text;
  return columns;
}

PairedDefinition definition_in(const Context& context, const Toml& file, const fs::path& path, const fs::path& rows,
                               const std::vector<std::string>& vary) {
  return with_ids_and_reading(from_toml(context, file, path, rows, vary));
}

PairedDefinition read_definition(const Context& context, const fs::path& path, const std::vector<std::string>& vary) {
  if (lower(path.extension().string()) == ".toml") {
    const Toml file = Toml::read(context, path);
    if (std::ranges::count(file.keys(), "shape") > 0)
      throw InputError("{}: a file with a shape is a suite of its own. Give it to --suite, not --prompts.",
                       file.place("shape"));
    file.allow_only(paired_settings());
    const auto rows = file.text("rows");
    return definition_in(context, file, path, rows ? path.parent_path() / *rows : fs::path(), vary);
  }
  PairedDefinition definition{.sources = {path}, .vary = vary};
  use_built_in_groups(definition);
  if (!vary.empty()) definition.reference.clear();
  definition.rows = read_template_rows(context, path, {.takes_conversations = true}, definition.groups);
  return with_ids_and_reading(std::move(definition));
}

}  // namespace evenhand
