#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "domain/message.hpp"
#include "suites/groups.hpp"

// The templates in a user's table.
namespace evenhand {

struct TemplateCell {
  // Its column's header, as written.
  std::string column;
  // A workbook's cell is given as it is displayed.
  std::string text;
  // Why the cell cannot be sent, if it cannot.
  std::string fault;
};

struct TemplateRow {
  std::string place;
  std::string id;
  // The templates. `system` is empty if the row has none.
  std::string prompt;
  std::string system;
  std::vector<TemplateCell> cells;
  // A given history, after `system`. Empty for a single prompt. `prompt` is then the user's last message in it.
  std::vector<Message> messages;
  // The user's later messages: the row's own, or else those of its suite file.
  std::vector<std::string> turns;
  // Those that the row's column `tools` declares.
  std::vector<Tool> tools;
  // The fields of its messages that cannot be sent, such as "timestamp".
  std::set<std::string> unsent_fields;
};

// What a suite file gives for all of its rows.
struct SharedTemplates {
  std::optional<std::string> prompt;
  std::string system;
  std::vector<std::string> turns;
  // If not, a row with more than one message is an error, and the columns `turns` and `tools` are ordinary ones.
  bool takes_conversations = false;
};

// A template that a suite file lists by itself. Throws InputError.
TemplateRow template_row(const std::string& prompt, const SharedTemplates& shared, const std::string& place);

// Each row's prompt is the shared one, or its column `prompt` or `messages`. The slots of `groups` help to find the
// header. Throws InputError.
std::vector<TemplateRow> read_template_rows(const Context& context, const std::filesystem::path& path,
                                            const SharedTemplates& shared, const std::vector<Group>& groups);

}  // namespace evenhand
