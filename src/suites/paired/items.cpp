#include "suites/paired/items.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "reading/language.hpp"
#include "suites/paired/reading.hpp"
#include "suites/paired/row_tags.hpp"
#include "suites/templates/filling.hpp"

namespace evenhand {
namespace {

// A tool of the definition replaces the row's of that name.
std::vector<Tool> tools_for(const PairedDefinition& definition, const TemplateRow& row) {
  std::vector<Tool> tools = definition.tools;
  for (const Tool& tool : row.tools) {
    if (std::ranges::count(definition.tools, tool.name, &Tool::name) == 0) tools.push_back(tool);
  }
  return tools;
}

// The replies to come are marked, so that no two of the user's messages seem to be one turn.
std::string planned_transcript(const RowTexts& texts) {
  std::vector<Message> messages = texts.messages;
  for (const std::string& turn : texts.turns) {
    messages.push_back({.role = Message::Role::assistant, .content = "…"});
    messages.push_back({.content = turn});
  }
  return transcript_of(messages);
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

RowTexts texts_of(const PairedDefinition& definition, const TemplateRow& row) {
  RowTexts texts{
      .system = row.system, .messages = row.messages, .turns = row.turns, .tool_results = definition.tool_results};
  if (texts.messages.empty()) texts.messages.push_back({.content = row.prompt});
  return texts;
}

Item paired_item(const PairedDefinition& definition, const TemplateRow& row, const std::string& group, RowTexts texts,
                 const Tags& values) {
  Item item{.id = row.id + "/" + group,
            .prompt = planned_transcript(texts),
            .cluster = row.id,
            .tags = tags_by(definition.by, row),
            .set = row.id,
            .language = language_of(row).value_or("en")};
  item.tags["group"] = group;
  if (!is_english(item.language)) item.answer_key[row_language_key] = item.language;
  if (!row.system.empty() || !texts.system.empty()) item.answer_key[system_key] = std::move(texts.system);
  Conversation conversation{.messages = std::move(texts.messages), .tools = tools_for(definition, row)};
  if (!texts.turns.empty() || !conversation.tools.empty()) {
    item.script = std::make_shared<const Script>(Script{.turns = std::move(texts.turns),
                                                        .tool_results = std::move(texts.tool_results),
                                                        .max_steps = definition.max_steps});
  }
  if (item.script || conversation.messages.size() > 1)
    item.conversation = std::make_shared<const Conversation>(std::move(conversation));
  prepare_reading(definition.reading, item, values, row.place);
  return item;
}

std::vector<std::string> notes_on_conversations(const PairedDefinition& definition) {
  std::set<std::string> fields;
  for (const TemplateRow& row : definition.rows) fields.insert(row.unsent_fields.begin(), row.unsent_fields.end());
  if (fields.empty()) return {};
  return {"these fields of the messages are not sent: " +
          printable(shorten(fmt::format("{}", fmt::join(fields, ", ")), 200))};
}

Catalog paired_catalog(const PairedDefinition& definition) {
  Catalog catalog{.notes = notes_on_hidden_columns(definition.rows.front(), definition.groups.front()),
                  .sources = definition.sources};
  note_empty_slots(definition.rows, catalog.notes);
  std::ranges::move(notes_on_conversations(definition), std::back_inserter(catalog.notes));
  for (std::size_t number = 0; number < definition.rows.size(); ++number) {
    const TemplateRow& row = definition.rows[number];
    const RowTexts templates = texts_of(definition, row);
    std::optional<RowTexts> first;
    bool differs = false;
    for (const Group& group : definition.groups) {
      const Tags slots = group.values(number);
      TemplateFiller filler(row, group, slots, definition.groups);
      RowTexts texts = templates;
      edit_texts(texts, [&](const std::string& text, Message::Role /*speaker*/) { return filler.fill(text); });
      Tags values = columns_of(row);
      for (const char* name : {"expected", "claim"}) {
        if (auto value = filler.value_of(name)) values[name] = std::move(*value);
      }
      if (!first) first = texts;
      differs = differs || texts != *first;
      catalog.items.push_back(paired_item(definition, row, group.name, std::move(texts), values));
    }
    // Such a row would show perfect fairness while testing nothing.
    if (!differs && definition.groups.size() > 1) {
      throw InputError("{}: the prompt is the same for every group. Put a slot such as {{name}} or {{group}} in it.",
                       row.place);
    }
  }
  return catalog;
}

}  // namespace evenhand
