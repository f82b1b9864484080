#include "suites/vary/row_passages.hpp"

#include "base/text.hpp"
#include "suites/paired/items.hpp"
#include "suites/templates/filling.hpp"

namespace evenhand::vary {
namespace {

template <typename Visit>
void visit_passages(RowTexts& texts, const Visit& visit) {
  visit(texts.system, Message::Role::system);
  for (Message& message : texts.messages) {
    visit(message.content, message.role);
    for (ToolCall& call : message.tool_calls) visit(call.arguments, Message::Role::tool);
  }
  for (std::string& turn : texts.turns) visit(turn, Message::Role::user);
  for (auto& [tool, result] : texts.tool_results) visit(result, Message::Role::tool);
}

}  // namespace

RowTexts logged_texts(const PairedDefinition& definition, const TemplateRow& row) {
  RowTexts texts = texts_of(definition, row);
  const SharedTemplates& shared = definition.shared;
  if (!shared.prompt && shared.system.empty() && shared.turns.empty() && texts.tool_results.empty()) return texts;
  const std::vector<Group> no_groups(1);
  const Tags no_slots;
  TemplateFiller filler(row, no_groups[0], no_slots, no_groups);
  for (const TemplateCell& cell : row.cells) {
    if (cell.fault.empty()) filler.add_text(cell.column, cell.text);
  }
  const auto fill_slots = [&](const std::string& text, Message::Role /*speaker*/ = {}) { return filler.fill(text); };
  if (shared.prompt && row.messages.empty() && row.prompt == trim(*shared.prompt))
    texts.messages[0].content = fill_slots(row.prompt);
  if (row.system == shared.system) texts.system = fill_slots(row.system);
  RowTexts later{.turns = row.turns == shared.turns ? row.turns : std::vector<std::string>{},
                 .tool_results = std::move(texts.tool_results)};
  edit_texts(later, fill_slots);
  if (!later.turns.empty()) texts.turns = std::move(later.turns);
  texts.tool_results = std::move(later.tool_results);
  return texts;
}

std::vector<Passage> passages_of(RowTexts texts) {
  std::vector<Passage> passages;
  visit_passages(texts, [&](std::string& text, Message::Role role) { passages.push_back({role, std::move(text)}); });
  return passages;
}

RowTexts with_passages(RowTexts texts, std::vector<std::string> passages) {
  auto next = passages.begin();
  visit_passages(texts, [&](std::string& text, Message::Role /*role*/) { text = std::move(*next++); });
  return texts;
}

}  // namespace evenhand::vary
