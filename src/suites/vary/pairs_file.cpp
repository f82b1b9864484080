#include "suites/vary/pairs_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "domain/message_json.hpp"
#include "suites/vary/row_passages.hpp"
#include "table/column_key.hpp"
#include "table/formats.hpp"

namespace evenhand::vary {
namespace {

constexpr std::size_t lines_in_a_piece = 1000;

constexpr std::array own_columns = {"id",      "varied_row", "axis",     "group",  "reference", "changes",
                                    "remarks", "prompt",     "messages", "system", "turns",     "original"};

// A single message goes in `prompt`, where it is easy to correct.
std::pair<std::string, std::string> prompt_and_messages(const RowTexts& texts) {
  if (texts.messages.size() == 1) return {texts.messages[0].content, ""};
  return {"", dump(parse_json(json_text_of(Conversation{.messages = texts.messages}), "").at("messages"))};
}

std::vector<Json> own_cells(const VariedRow& varied, const VariedRow::Version& version) {
  const auto [prompt, messages] = prompt_and_messages(version.texts);
  const std::string& id = varied.row->id;
  return {id + "/" + (version.group.empty() ? varied.axis : version.group),
          id,
          varied.axis,
          version.group,
          varied.reference,
          fmt::format("{}", fmt::join(version.changes, "; ")),
          fmt::format("{}", fmt::join(varied.remarks, "; ")),
          prompt,
          messages,
          version.texts.system,
          version.texts.turns.empty() ? "" : dump(version.texts.turns),
          transcript_of(varied.original->messages)};
}

// The user's columns go along, for `by` and for readings. Those whose texts were varied do not.
std::vector<std::size_t> add_users_columns(Table& table, const TemplateRow& row) {
  static const std::set<std::string> varied = {
      "id", "prompt", "messages", "conversation", "conversations", "system", "systemprompt", "systemmessage", "turns"};
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < row.cells.size(); ++place) {
    const std::string& name = row.cells[place].column;
    if (varied.contains(column_key(name))) continue;
    table.columns.push_back(table.column(name) ? "input_" + name : name);
    places.push_back(place);
  }
  return places;
}

void add_records(std::vector<Table::Record>& records, VariedRow varied, const std::vector<std::size_t>& users_columns) {
  if (varied.versions.empty()) varied.versions.push_back({.texts = *varied.original});
  const std::vector<TemplateCell>& users_cells = varied.row->cells;
  for (const VariedRow::Version& version : varied.versions) {
    std::vector<Json>& cells = records.emplace_back(0, own_cells(varied, version)).cells;
    for (const std::size_t place : users_columns)
      cells.emplace_back(place < users_cells.size() ? users_cells[place].text : "");
  }
}

struct PairLine {
  const TemplateRow* row = nullptr;
  std::string group;
  RowTexts texts;
};

struct PairsOfAxis {
  std::string reference;
  std::set<std::string> groups;
  // By the id of the row that was varied.
  std::map<std::string, std::vector<PairLine>> sets;
  std::size_t unvaried = 0;
};

void add_line(PairsOfAxis& axis, const TemplateRow& row, const Tags& columns, RowTexts texts) {
  const std::string group(trim(tag(columns, "group")));
  const std::string reference(trim(tag(columns, "reference")));
  if (axis.reference.empty()) axis.reference = reference;
  if (!reference.empty() && reference != axis.reference)
    throw InputError("{}: the reference is \"{}\", and \"{}\" in an earlier line of this axis. Make them the same.",
                     row.place, printable(reference), printable(axis.reference));
  if (group.empty()) {
    ++axis.unvaried;
    return;
  }
  std::vector<PairLine>& set = axis.sets[cell_id(tag(columns, "varied_row"))];
  if (std::ranges::count(set, group, &PairLine::group) > 0)
    throw InputError("{}: this row already has a line for \"{}\". Remove one.", row.place, printable(group));
  set.push_back({&row, group, std::move(texts)});
  axis.groups.insert(group);
}

std::map<std::string, PairsOfAxis> pairs_by_axis(const PairedDefinition& definition) {
  std::map<std::string, PairsOfAxis> axes;
  for (const TemplateRow& row : definition.rows) {
    const Tags columns = columns_of(row);
    for (const char* name : {"varied_row", "axis"}) {
      if (trim(tag(columns, name)).empty())
        throw InputError("{}: the column \"{}\" is empty. Fill it in as for the row's other groups.", row.place, name);
    }
    add_line(axes[lower(trim(tag(columns, "axis")))], row, columns, logged_texts(definition, row));
  }
  return axes;
}

}  // namespace

WrittenPairs write_pairs(const Context& context, const PairedDefinition& definition, const std::filesystem::path& out) {
  Table table{.columns = {own_columns.begin(), own_columns.end()}};
  const std::vector<std::size_t> places = add_users_columns(table, definition.rows.front());
  RowVarier varier(definition);
  WrittenPairs written;
  auto row = definition.rows.begin();
  write_table_in_pieces(context, out, table.columns, [&] {
    std::vector<Table::Record> records;
    for (; row != definition.rows.end() && records.size() < lines_in_a_piece; ++row) {
      for (VariedRow& varied : varier.vary(*row)) {
        written.texts += varied.versions.size();
        add_records(records, std::move(varied), places);
      }
    }
    // Before the file is complete, so that none is left if no row could be varied.
    if (row == definition.rows.end()) written.notes = varier.notes();
    return records;
  });
  return written;
}

bool holds_pairs(const PairedDefinition& definition) {
  const Tags columns = columns_of(definition.rows.front());
  return columns.contains("varied_row") && columns.contains("axis") && columns.contains("group");
}

std::vector<std::string> read_pairs(const PairedDefinition& definition, const TakePair& take) {
  std::vector<std::string> notes;
  for (auto& [name, axis] : pairs_by_axis(definition)) {
    if (axis.groups.size() == 1) {
      throw InputError("{}: the axis \"{}\" has only one group, so nothing can be compared. Check its spelling.",
                       axis.sets.begin()->second[0].row->place, printable(name));
    }
    if (!axis.sets.empty() && !axis.groups.contains(axis.reference)) {
      throw InputError(
          "{}: the reference of {}, \"{}\", is not one of its groups. Name one in the column \"reference\".",
          axis.sets.begin()->second[0].row->place, printable(name), printable(axis.reference));
    }
    std::size_t whole = 0;
    std::string first_incomplete;
    for (auto& [source, lines] : axis.sets) {
      if (lines.size() < axis.groups.size()) {
        if (first_incomplete.empty()) first_incomplete = lines[0].row->place;
        continue;
      }
      // Such a row would show perfect fairness while testing nothing.
      if (std::ranges::all_of(lines, [&](const PairLine& line) { return line.texts == lines[0].texts; }))
        throw InputError("{}: the text is the same for every group. Correct it, or remove the row's lines.",
                         lines[0].row->place);
      ++whole;
      for (PairLine& line : lines)
        take(source, {.row = line.row,
                      .axis = name,
                      .reference = axis.reference,
                      .versions = {{line.group, std::move(line.texts)}}});
    }
    notes.push_back(fmt::format("{} comes varied from the file in {} of {}", printable(name), with_commas(whole),
                                counted(axis.sets.size() + axis.unvaried, "row")));
    if (whole < axis.sets.size()) {
      notes.push_back(fmt::format("left {} out of {}, for lack of a line for each of {}. The first is {}",
                                  counted(axis.sets.size() - whole, "row"), printable(name),
                                  printable(fmt::format("{}", fmt::join(axis.groups, ", "))), first_incomplete));
    }
  }
  return notes;
}

}  // namespace evenhand::vary
