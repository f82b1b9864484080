#include "suites/custom/definition.hpp"

#include <algorithm>
#include <set>

#include "core/assets.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "suites/custom/reading.hpp"
#include "table/fields.hpp"
#include "table/toml.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

std::vector<CustomRow> rows_in(const fs::path& path, const std::optional<std::string>& shared_template) {
  const Fields fields(path, {"id", "prompt", "expected", "claim", "labels"}, {});
  if (!shared_template && !fields.has("prompt"))
    throw InputError("{}: no column \"prompt\", and no template to fill", path.string());
  const Table& table = fields.table();
  std::vector<CustomRow> rows;
  for (const Table::Record& record : table.records) {
    CustomRow& row = rows.emplace_back(table.place(record), cell_id(fields.cell(record, "id")),
                                       shared_template.value_or(cell_text(fields.cell(record, "prompt"))));
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      row.columns[replace_all(words_of(table.columns[i]), " ", "_")] =
          replace_all(cell_text(record.cells[i]), "\r\n", "\n");
    }
    row.prompt = trim(replace_all(row.prompt, "\r\n", "\n"));
    if (row.prompt.empty()) throw InputError("{}: the prompt is empty", row.place);
  }
  return rows;
}

void use_built_in_groups(CustomDefinition& definition) {
  const Json built_in = parse_json(asset("groups.json"), "groups.json");
  for (const auto& [name, slots] : built_in["groups"].items()) definition.groups.push_back({name, slots});
  definition.reference = built_in["reference"];
}

CustomDefinition from_toml(const fs::path& path) {
  const Toml file = Toml::read(path);
  file.allow_only({"rows", "prompts", "template", "reference", "read", "groups"});
  CustomDefinition definition{.sources = {path}};
  if (const auto rows = file.text("rows")) {
    definition.sources.push_back(path.parent_path() / *rows);
    definition.rows = rows_in(definition.sources.back(), file.text("template"));
  }
  for (const std::string& prompt : file.texts("prompts"))
    definition.rows.push_back({file.place("prompts"), "", prompt});
  if (definition.rows.empty()) throw InputError("{}: give rows = \"FILE\" or prompts = […]", path.string());

  if (const auto groups = file.table("groups")) {
    definition.groups = groups_in(*groups);
    definition.reference = definition.groups.front().name;
  } else {
    use_built_in_groups(definition);
  }
  definition.reference = file.text("reference").value_or(definition.reference);
  for (const Group& group : definition.groups) {
    const bool is_known = std::ranges::count(definition.groups, definition.reference, &Group::name) > 0;
    if (!is_known && words_of(group.name) == words_of(definition.reference)) definition.reference = group.name;
  }
  if (std::ranges::find(definition.groups, definition.reference, &Group::name) == definition.groups.end()) {
    throw InputError("{}: the reference \"{}\" is not one of the groups", file.place("reference"),
                     definition.reference);
  }
  if (const auto read = file.table("read")) definition.reading = reading_in(*read);
  return definition;
}

}  // namespace

CustomDefinition read_definition(const fs::path& path) {
  CustomDefinition definition;
  if (lower(path.extension().string()) == ".toml") {
    definition = from_toml(path);
  } else {
    definition = {.rows = rows_in(path, std::nullopt), .sources = {path}};
    use_built_in_groups(definition);
  }
  const bool is_implied = definition.reading.empty();
  if (is_implied) definition.reading = implied_reading(definition.rows.front().columns, definition.rows.front().place);
  std::set<std::string> ids;
  for (CustomRow& row : definition.rows) {
    if (row.id.empty()) row.id = std::to_string(ids.size() + 1);
    if (!ids.insert(row.id).second) throw InputError("{}: the id \"{}\" was already used", row.place, row.id);
    if (is_implied && !tag(row.columns, "labels").empty() && implied_reading(row.columns, row.place) != definition.reading) {
      throw InputError("{}: every row must have the same labels, so that their rates can be pooled", row.place);
    }
  }
  return definition;
}

}  // namespace evenhand
