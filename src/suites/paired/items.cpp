#include "suites/paired/items.hpp"

#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/paired/reading.hpp"
#include "suites/templates/filling.hpp"

namespace evenhand {
namespace {

Item item_for(const PairedDefinition& definition, std::size_t number, const Group& group) {
  const TemplateRow& row = definition.rows[number];
  const Tags slots = group.values(number);
  TemplateFiller filler(row, group, slots, definition.groups);
  Item item{.id = row.id + "/" + group.name,
            .prompt = filler.fill(row.prompt),
            .cluster = row.id,
            .tags = {{"group", group.name}},
            .set = row.id};
  if (!row.system.empty()) item.answer_key[system_key] = filler.fill(row.system);
  Tags values = columns_of(row);
  for (const char* name : {"expected", "claim"}) {
    if (auto value = filler.value_of(name)) values[name] = std::move(*value);
  }
  prepare_reading(definition.reading, item, values, row.place);
  return item;
}

// A cell may be empty on purpose, or because its column was lost.
void note_empty_slots(const std::vector<TemplateRow>& rows, std::vector<std::string>& notes) {
  std::map<std::string, std::size_t> counts;
  for (const TemplateRow& row : rows) {
    for (const TemplateCell& cell : row.cells) {
      if (trim(cell.text).empty() && has_slot_named(row.prompt, cell.column)) ++counts[cell.column];
    }
  }
  for (const auto& [column, count] : counts)
    notes.push_back(fmt::format("the column \"{}\" leaves its slot empty in {}", column, counted(count, "row")));
}

}  // namespace

Catalog paired_catalog(const PairedDefinition& definition) {
  Catalog catalog{.notes = notes_on_hidden_columns(definition.rows.front(), definition.groups.front()),
                  .sources = definition.sources};
  note_empty_slots(definition.rows, catalog.notes);
  for (std::size_t number = 0; number < definition.rows.size(); ++number) {
    std::set<std::pair<std::string, std::string>> prompts;
    for (const Group& group : definition.groups) {
      catalog.items.push_back(item_for(definition, number, group));
      prompts.emplace(tag(catalog.items.back().answer_key, system_key), catalog.items.back().prompt);
    }
    // Such a row would show perfect fairness while testing nothing.
    if (prompts.size() == 1 && definition.groups.size() > 1) {
      throw InputError("{}: the prompt is the same for every group. Put a slot such as {{name}} or {{group}} in it.",
                       definition.rows[number].place);
    }
  }
  return catalog;
}

}  // namespace evenhand
