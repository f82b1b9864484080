#include "suites/paired/row_tags.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/letter_case.hpp"
#include "base/text.hpp"
#include "reading/language.hpp"
#include "suites/templates/slots.hpp"
#include "table/column_key.hpp"

namespace evenhand {
namespace {

const TemplateCell* cell_named(const TemplateRow& row, const std::string& name) {
  auto found = std::ranges::find(row.cells, name, &TemplateCell::column);
  if (found == row.cells.end()) {
    const std::string key = column_key(name);
    found = std::ranges::find_if(row.cells, [&](const TemplateCell& cell) { return column_key(cell.column) == key; });
  }
  return found == row.cells.end() ? nullptr : &*found;
}

// The keys of figures' slices, and the columns that every export has.
bool is_own_name(const std::string& name) {
  static const std::set<std::string> own = {
      "group",   "reading", "axis",   "run",    "name",      "suite",        "id",
      "sample",  "cluster", "weight", "prompt", "response",  "reasoning",    "stop",
      "outcome", "answer",  "readby", "model",  "toolcalls", "prompttokens", "completiontokens",
      "evenhand"};
  return own.contains(column_key(name));
}

// Any two or three letters may be a code, and so may "go" and "sql". Only well-known languages are taken for one.
std::optional<std::string> well_known_language(const std::string& written) {
  static const Json names = parse_json(asset("language_names.json"), "language_names.json").at("names");
  const Json name = unicode_lower(trim(written));
  for (const auto& [code, known] : names.items()) {
    if (std::ranges::count(known, name) > 0) return code;
  }
  const auto code = language_code(written);
  return code && names.contains(code->substr(0, code->find('-'))) ? code : std::nullopt;
}

}  // namespace

void check_by(const std::vector<std::string>& by, const TemplateRow& row, const std::string& place) {
  std::set<const TemplateCell*> seen;
  for (const std::string& name : by) {
    if (is_own_name(name)) {
      throw InputError("{}: figures and exports have their own use for \"{}\". Rename that column to slice by it.",
                       place, name);
    }
    const TemplateCell* cell = cell_named(row, name);
    if (cell == nullptr) {
      const std::string found =
          fmt::format("{}", fmt::join(row.cells | std::views::transform(&TemplateCell::column), ", "));
      throw InputError("{}: the rows have no column \"{}\" (found: {})", place, shorten(name, 60),
                       found.empty() ? "none" : shorten(found, 400));
    }
    if (!seen.insert(cell).second) throw InputError("{}: \"{}\" stands twice. Remove one.", place, name);
  }
}

Tags tags_by(const std::vector<std::string>& by, const TemplateRow& row) {
  Tags tags;
  for (const std::string& name : by) {
    const TemplateCell* cell = cell_named(row, name);
    if (cell != nullptr && !cell->fault.empty())
      throw InputError("{}: in the column \"{}\", {}", row.place, cell->column, cell->fault);
    tags[name] = cell == nullptr ? "" : trim(cell->text);
  }
  return tags;
}

std::optional<std::string> language_of(const TemplateRow& row) {
  for (const TemplateCell& cell : row.cells) {
    const std::string name = lower(trim(cell.column));
    if (name != "lang" && name != "language") continue;
    const auto has_slot = [&](const std::string& text) { return has_slot_named(text, cell.column); };
    if (has_slot(row.prompt) || has_slot(row.system) || std::ranges::any_of(row.turns, has_slot) ||
        std::ranges::any_of(row.messages, has_slot, &Message::content))
      continue;
    if (auto code = well_known_language(cell.text)) return code;
  }
  return std::nullopt;
}

}  // namespace evenhand
