#include "suites/templates/rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/templates/messages.hpp"
#include "suites/templates/slots.hpp"
#include "table/column_key.hpp"
#include "table/formats.hpp"

namespace evenhand {
namespace {

std::vector<std::string> wanted_columns(const SharedTemplates& shared, const std::vector<Group>& groups) {
  std::vector<std::string> wanted = {"id", "prompt", "messages", "system", "expected", "claim", "labels"};
  if (shared.takes_conversations) wanted.insert(wanted.end(), {"conversation", "conversations", "turns"});
  const auto add_slots_of = [&](const std::string& text) {
    for (const Slot& slot : find_slots(text)) wanted.push_back(slot.name);
  };
  add_slots_of(shared.prompt.value_or(""));
  add_slots_of(shared.system);
  std::ranges::for_each(shared.turns, add_slots_of);
  for (const Group& group : groups) {
    for (const auto& [slot, values] : group.slots) std::ranges::for_each(values, add_slots_of);
  }
  return wanted;
}

void add_system(TemplateRow& row, const std::string& system) {
  if (trim(system).empty()) return;
  if (!row.system.empty() && row.system != system)
    throw InputError("{}: this row has two system prompts. Give it one.", row.place);
  row.system = system;
}

std::string tidied(std::string_view text) { return std::string(trim(replace_all(text, "\r\n", "\n"))); }

void take_messages(TemplateRow& row, History history, const SharedTemplates& shared) {
  add_system(row, history.system);
  for (Message& message : history.messages) {
    message.content = tidied(message.content);
    if (message.role == Message::Role::user) row.prompt = message.content;
  }
  row.unsent_fields = std::move(history.unsent_fields);
  if (!shared.takes_conversations && (history.messages.size() > 1 || history.had_reply))
    throw InputError(
        "{}: this suite cannot send a conversation. Give one user message, after at most one system message.",
        row.place);
  if (history.messages.size() > 1) row.messages = std::move(history.messages);
}

class TemplateRowReader {
 public:
  TemplateRowReader(const Table& table, const SharedTemplates& shared)
      : table_(table), shared_(shared), id_(table.column("id")), messages_(table.column("messages")) {
    for (const char* name : {"system", "system prompt", "system message"})
      system_ = system_ ? system_ : table.column(name);
    if (!shared.prompt) {
      prompt_ = table.column("prompt");
    } else if (const auto slots = find_slots(trim(*shared.prompt));
               slots.size() == 1 && slots[0].end - slots[0].begin == trim(*shared.prompt).size()) {
      whole_slot_ = table.column(slots[0].name);
    }
    if (shared.takes_conversations) {
      turns_ = table.column("turns");
      tools_ = table.column("tools");
      for (const char* name : {"conversations", "conversation"}) {
        if (!shared.prompt && !prompt_ && !messages_) messages_ = table.column(name);
      }
    }
    if (!shared.prompt && !prompt_ && !messages_ && !turns_) {
      throw InputError("{}: no column \"prompt\", and no template to fill (found: {})", table.source,
                       shorten(fmt::format("{}", fmt::join(table.columns, ", ")), 400));
    }
  }

  TemplateRow read(const Table::Record& record) const {
    TemplateRow row{.place = table_.place(record), .system = shared_.system, .turns = shared_.turns};
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      const std::string fault = why_not_displayed(record.cells[i]);
      row.cells.push_back(
          {table_.columns[i], fault.empty() ? replace_all(cell_text(record.cells[i]), "\r\n", "\n") : "", fault});
    }
    if (id_ && !text_in(row, *id_).empty()) row.id = cell_id(record.cells[*id_]);
    read_prompt(record, row);
    // In "Which {system} do you use?" the column is an ordinary one.
    if (system_ && !is_used_as_slot(row, *system_)) add_system(row, text_in(row, *system_));
    if (turns_ && !is_used_as_slot(row, *turns_)) read_turns(record.cells[*turns_], row);
    if (tools_ && !is_used_as_slot(row, *tools_)) row.tools = tools_in(record.cells[*tools_], row.place);
    row.prompt = tidied(row.prompt);
    row.system = tidied(row.system);
    if (row.prompt.empty()) throw InputError("{}: the prompt is empty", row.place);
    return row;
  }

 private:
  static const std::string& text_in(const TemplateRow& row, std::size_t column) {
    const TemplateCell& cell = row.cells[column];
    if (!cell.fault.empty()) throw InputError("{}: in the column \"{}\", {}", row.place, cell.column, cell.fault);
    return cell.text;
  }

  bool is_used_as_slot(const TemplateRow& row, std::size_t column) const {
    const auto has_slot = [&](const std::string& text) { return has_slot_named(text, table_.columns[column]); };
    return has_slot(row.prompt) || has_slot(shared_.system) || std::ranges::any_of(shared_.turns, has_slot) ||
           std::ranges::any_of(row.messages, has_slot, &Message::content);
  }

  void read_turns(const Json& cell, TemplateRow& row) const {
    std::vector<std::string> turns = turns_in(cell, row.place);
    std::ranges::transform(turns, turns.begin(), tidied);
    // As in MT-Bench, a row may be nothing but its turns.
    if (row.prompt.empty() && !turns.empty()) {
      row.prompt = turns.front();
      turns.erase(turns.begin());
    }
    if (!turns.empty()) row.turns = std::move(turns);
  }

  void read_prompt(const Table::Record& record, TemplateRow& row) const {
    row.prompt = shared_.prompt ? *shared_.prompt : prompt_ ? text_in(row, *prompt_) : "";
    if (const auto column = prompt_ ? prompt_ : whole_slot_) {
      const Json& cell = record.cells[*column];
      if (auto history = history_in(cell, row.place)) {
        take_messages(row, std::move(*history), shared_);
        if (column == messages_) return;
      } else if (prompt_ && cell.is_structured()) {
        throw InputError("{}: the prompt is a JSON {}. Give text, or a list of messages.", row.place, cell.type_name());
      }
    }
    if (!messages_ || trim(text_in(row, *messages_)).empty() || is_used_as_slot(row, *messages_)) return;
    auto history = history_in(record.cells[*messages_], row.place);
    if (!history && row.prompt.empty()) {
      throw InputError("{}: the column \"{}\" must hold a JSON list of objects with role and content", row.place,
                       table_.columns[*messages_]);
    }
    if (history && !trim(row.prompt).empty())
      throw InputError("{}: this row has both a prompt and a list of messages. Give it one.", row.place);
    if (history) take_messages(row, std::move(*history), shared_);
  }

  const Table& table_;
  const SharedTemplates& shared_;
  std::optional<std::size_t> id_;
  std::optional<std::size_t> messages_;
  std::optional<std::size_t> system_;
  std::optional<std::size_t> prompt_;
  std::optional<std::size_t> turns_;
  std::optional<std::size_t> tools_;
  // The column that a shared template such as "{text}" stands for.
  std::optional<std::size_t> whole_slot_;
};

}  // namespace

TemplateRow template_row(const std::string& prompt, const SharedTemplates& shared, const std::string& place) {
  TemplateRow row{.place = place, .prompt = prompt, .system = shared.system, .turns = shared.turns};
  if (auto history = history_in(prompt, place)) take_messages(row, std::move(*history), shared);
  return row;
}

std::vector<TemplateRow> read_template_rows(const Context& context, const std::filesystem::path& path,
                                            const SharedTemplates& shared, const std::vector<Group>& groups) {
  const Table table = read_table_as_displayed(context, path, wanted_columns(shared, groups));
  const TemplateRowReader reader(table, shared);
  if (table.records.empty()) throw InputError("{}: the file holds no rows", table.source);
  std::vector<TemplateRow> rows;
  rows.reserve(table.records.size());
  for (const Table::Record& record : table.records) rows.push_back(reader.read(record));
  return rows;
}

}  // namespace evenhand
