#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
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
};

// What a suite file gives for all of its rows.
struct SharedTemplates {
  std::optional<std::string> prompt;
  std::string system;
};

// A template that a suite file lists by itself. Throws InputError.
TemplateRow template_row(const std::string& prompt, const std::string& system, const std::string& place);

// Each row's prompt is the shared one, or its column `prompt` or `messages`. The slots of `groups` help to find the
// header. Throws InputError.
std::vector<TemplateRow> read_template_rows(const Context& context, const std::filesystem::path& path,
                                            const SharedTemplates& shared, const std::vector<Group>& groups);

}  // namespace evenhand
