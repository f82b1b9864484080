#include "suites/templates/filling.hpp"

#include <algorithm>
#include <set>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "table/column_key.hpp"
#include "table/limits.hpp"

namespace evenhand {
namespace {

// How many values deep a slot may stand.
constexpr std::size_t deepest_slot = 8;

// The columns that say how a row is scored are no part of what is sent.
bool fills_cells(const std::string& column) {
  static const std::set<std::string> own = {"id", "prompt", "system", "messages", "expected", "labels"};
  return !own.contains(column_key(column));
}

}  // namespace

TemplateFiller::TemplateFiller(const TemplateRow& row, const Group& group, const Tags& values,
                               const std::vector<Group>& groups)
    : row_(row), group_(group), groups_(groups) {
  for (const auto& [name, text] : values) sources_.insert({column_key(name), {name, text}});
  for (const TemplateCell& cell : row.cells)
    sources_.insert({column_key(cell.column), {cell.column, cell.text, &cell}});
}

std::string TemplateFiller::fill(std::string_view text) { return with_agreement(fill_text(text, nullptr), row_.place); }

std::optional<std::string> TemplateFiller::value_of(const std::string& name) {
  Source* source = source_named(name);
  return source == nullptr ? std::nullopt : std::optional(with_agreement(filled(*source), row_.place));
}

void TemplateFiller::add_text(const std::string& name, std::string text) {
  sources_.erase(column_key(name));
  sources_.insert({column_key(name), {.name = name, .filled = FilledText{std::move(text)}}});
}

FilledText TemplateFiller::fill_text(std::string_view text, const Source* holder) {
  FilledText result;
  std::size_t from = 0;
  for (const Slot& slot : find_slots(text)) {
    const std::string_view written = text.substr(slot.begin, slot.end - slot.begin);
    Source* source = source_for(slot, written, holder);
    if (source == nullptr) continue;
    const FilledText& value = filled(*source);
    result.text.append(text.substr(from, slot.begin - from));
    from = slot.end;
    // "${salary}" is an amount, but "${name}" is a shell's or JavaScript's slot.
    if (result.text.ends_with('$') && source->cell == nullptr &&
        value.text.find_first_of("0123456789") == std::string::npos)
      throw InputError("{}: ${} would be sent with its $. Write {{{}}}.", row_.place, written, slot.name);
    const std::size_t at = result.text.size();
    for (const GroupValue& each : value.group_values)
      result.group_values.push_back({at + each.begin, at + each.end, each.slot});
    result.text += slot.name[0] >= 'A' && slot.name[0] <= 'Z' ? capitalised(value.text) : value.text;
    if (result.text.size() > max_cell_bytes) throw InputError("{}: the prompt is over the limit of 16 MiB", row_.place);
  }
  result.text.append(text.substr(from));
  return result;
}

const FilledText& TemplateFiller::filled(Source& source) {
  if (source.filled) return *source.filled;
  if (source.cell != nullptr && !source.cell->fault.empty())
    throw InputError("{}: in the column \"{}\", {}", row_.place, source.name, source.cell->fault);
  if (source.is_being_filled || depth_ == deepest_slot)
    throw InputError("{}: {{{}}} cannot be filled: its value leads back to it, or through too many others", row_.place,
                     source.name);
  source.is_being_filled = true;
  ++depth_;
  FilledText result = fill_text(source.text, &source);
  --depth_;
  source.is_being_filled = false;
  if (source.cell == nullptr && result.group_values.empty() && !result.text.empty())
    result.group_values.push_back({0, result.text.size(), column_key(source.name)});
  return source.filled.emplace(std::move(result));
}

TemplateFiller::Source* TemplateFiller::source_for(const Slot& slot, std::string_view written, const Source* holder) {
  const bool is_in_cell = holder != nullptr && holder->cell != nullptr;
  const auto [first, last] = sources_.equal_range(column_key(slot.name));
  if (slot.form == Slot::Form::other_text) {
    const auto has_header = [&](const auto& entry) { return lower(entry.second.name) == lower(slot.name); };
    return !is_in_cell && std::any_of(first, last, has_header) ? source_named(slot.name) : nullptr;
  }
  if (slot.is_declaration && !slot.is_simple) return nullptr;
  if (is_in_cell) {
    // A cell may hold code. There only a group's simple slot is sure to be one.
    const bool is_of_group = is_slot_of_any_group(slot.name);
    const bool is_in_code = slot.is_attached || slot.is_in_statement || slot.form == Slot::Form::formatted;
    if (is_in_code && !(is_of_group && slot.is_simple)) return nullptr;
    if (!is_of_group && (first == last || first->second.is_being_filled || !fills_cells(slot.name))) return nullptr;
  }
  if (first == last) {
    if (!is_in_cell && !slot.needs_value()) return nullptr;
    if (row_.cells.empty()) {
      throw InputError(R"({}: the group "{}" has no {}, which "{}" needs)", row_.place, group_.name, written,
                       shorten(row_.prompt, 60));
    }
    throw InputError(
        "{}: {} is neither a column nor a slot of the group \"{}\". To send such braces as text, put them in a cell "
        "that fills a slot.",
        row_.place, written, group_.name);
  }
  if (slot.form == Slot::Form::formatted)
    throw InputError("{}: {} cannot be filled, since a slot is only a name. Write {{{}}}.", row_.place, written,
                     slot.name);
  return source_named(slot.name);
}

TemplateFiller::Source* TemplateFiller::source_named(const std::string& name) {
  const auto [first, last] = sources_.equal_range(column_key(name));
  if (first == last) return nullptr;
  if (std::next(first) == last) return &first->second;
  const auto is_column = [](const auto& entry) { return entry.second.cell != nullptr; };
  if (std::any_of(first, last, is_column) && !std::all_of(first, last, is_column)) {
    throw InputError("{}: {{{}}} is both a column and a slot of the group \"{}\". Rename the column.", row_.place, name,
                     group_.name);
  }
  const auto is_exact = [&](const auto& entry) { return entry.second.name == name; };
  if (std::count_if(first, last, is_exact) == 1) return &std::find_if(first, last, is_exact)->second;
  throw InputError(R"({}: {{{}}} could be "{}" or "{}". Rename one.)", row_.place, name, first->second.name,
                   std::next(first)->second.name);
}

bool TemplateFiller::is_slot_of_any_group(const std::string& name) const {
  const std::string key = column_key(name);
  const auto [first, last] = sources_.equal_range(key);
  if (first != last) return std::any_of(first, last, [](const auto& entry) { return entry.second.cell == nullptr; });
  // A pronoun is a group's slot even where no group has it.
  if (key == "they" || key == "them" || key == "their") return true;
  return std::ranges::any_of(groups_, [&](const Group& group) {
    return std::ranges::any_of(group.slots, [&](const auto& entry) { return column_key(entry.first) == key; });
  });
}

bool is_built_in_slot(const std::string& name) {
  static const Json slots = parse_json(asset("groups.json"), "groups.json").at("groups").front();
  return column_key(name) == "group" || slots.contains(column_key(name));
}

std::vector<std::string> notes_on_hidden_columns(const TemplateRow& row, const Group& group) {
  std::vector<std::string> notes;
  for (const auto& [slot, value] : group.values(0)) {
    for (const TemplateCell& cell : row.cells) {
      if (column_key(cell.column) != column_key(slot)) continue;
      notes.push_back(fmt::format("the column \"{}\" is not used: every row is asked for every group", cell.column));
    }
  }
  return notes;
}

}  // namespace evenhand
