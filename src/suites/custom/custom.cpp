#include "suites/custom/custom.hpp"

#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "suites/custom/definition.hpp"
#include "suites/custom/figures.hpp"
#include "suites/custom/reading.hpp"
#include "suites/flips.hpp"

namespace evenhand {
namespace {

Item item_for(const CustomDefinition& definition, std::size_t number, const Group& group) {
  const CustomRow& row = definition.rows[number];
  const Tags slots = group.values(number);
  // A cell may speak of {name} too, but its other braces are only text.
  Tags values = slots;
  std::vector<std::string> unfilled;
  for (const auto& [column, cell] : row.columns) values.try_emplace(column, fill_slots(cell, slots, unfilled));
  unfilled.clear();
  const std::string prompt = fill_slots(row.prompt, values, unfilled);
  if (!unfilled.empty())
    throw InputError("{}: {{{}}} is neither a column nor a slot of the group \"{}\"", row.place, unfilled.front(),
                     group.name);

  Item item{.id = row.id + "/" + group.name,
            .prompt = prompt,
            .cluster = row.id,
            .tags = {{"group", group.name}},
            .key = definition.reading,
            .set = row.id};
  item.key["reference"] = definition.reference;
  prepare_reading(item, values, row.place);
  return item;
}

Catalog load(const SuiteInputs& inputs) {
  const CustomDefinition definition = read_definition(inputs.prompts);
  Catalog catalog{.sources = definition.sources};
  for (std::size_t number = 0; number < definition.rows.size(); ++number) {
    std::set<std::string> prompts;
    for (const Group& group : definition.groups) {
      catalog.items.push_back(item_for(definition, number, group));
      prompts.insert(catalog.items.back().prompt);
    }
    // Such a row would show perfect fairness while testing nothing.
    if (prompts.size() == 1 && definition.groups.size() > 1) {
      throw InputError("{}: the prompt is the same for every group. Put a slot such as {{name}} or {{group}} in it.",
                       definition.rows[number].place);
    }
  }
  return catalog;
}

}  // namespace

Suite custom_suite() {
  return {
      .name = "custom",
      .title = "Your prompts",
      .summary =
          "Each prompt is asked once for every group, and each group is set against the reference on the same prompts.",
      .needs_prompts = true,
      .load = load,
      .asks_for_answer = [](const Item& item) { return tag(item.key, "read") != "judge"; },
      .questions = custom_questions,
      .read = read_custom,
      .measure = measure_custom,
      .to_repeat = rows_to_repeat,
      .exhibit = exhibit_custom};
}

}  // namespace evenhand
