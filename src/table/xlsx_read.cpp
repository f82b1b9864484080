#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/grid.hpp"
#include "table/limits.hpp"
#include "table/sheet.hpp"
#include "table/xlsx.hpp"
#include "table/xml.hpp"

namespace evenhand {
namespace {

struct Relation {
  std::string type;
  std::string part;
};

// What a part of the archive refers to, by id. The part "" is the archive itself.
std::map<std::string, Relation> relations_of(const Zip& zip, const std::filesystem::path& part) {
  std::map<std::string, Relation> relations;
  const std::string name = (part.parent_path() / "_rels" / (part.filename().string() + ".rels")).generic_string();
  const auto open = [&](const XmlElement& element) {
    const std::string_view type = element.attribute("Type");
    const auto target = (part.parent_path() / element.attribute("Target")).lexically_normal().relative_path();
    relations[std::string(element.attribute("Id"))] = {std::string(type.substr(type.rfind('/') + 1)),
                                                       target.generic_string()};
  };
  if (zip.holds(name)) walk_xml(zip.read(name), zip.source(), {open});
  return relations;
}

// "" if there is none.
std::string part_of_type(const std::map<std::string, Relation>& relations, std::string_view type) {
  const auto found = std::ranges::find(relations, type, [](const auto& entry) { return entry.second.type; });
  return found == relations.end() ? "" : found->second.part;
}

std::string book_part(const Zip& zip) {
  const std::string part = part_of_type(relations_of(zip, ""), "officeDocument");
  return part.empty() ? "xl/workbook.xml" : part;
}

struct Tab {
  std::string name;
  std::string part;
  bool is_shown = true;
};

struct Workbook {
  std::vector<Tab> tabs;
  SheetContext shared;
};

Workbook open_workbook(const Zip& zip) {
  const std::string book = book_part(zip);
  const auto relations = relations_of(zip, book);
  Workbook workbook;
  std::set<std::string> parts;
  const auto open = [&](const XmlElement& element) {
    const std::string_view is_1904 = element.attribute("date1904");
    if (element.name == "workbookPr" && (is_1904 == "1" || is_1904 == "true")) workbook.shared.counts_from_1904 = true;
    const auto found = relations.find(std::string(element.attribute("id")));
    if (element.name != "sheet" || found == relations.end() || found->second.type != "worksheet") return;
    if (!parts.insert(found->second.part).second) return;
    workbook.tabs.push_back({std::string(element.attribute("name")), found->second.part,
                             !contains(lower(element.attribute("state")), "hidden")});
  };
  walk_xml(zip.read(book), zip.source(), {open});
  if (const std::string part = part_of_type(relations, "sharedStrings"); zip.holds(part)) {
    workbook.shared.strings = parse_shared_strings(zip.read(part), zip.source());
  }
  if (const std::string part = part_of_type(relations, "styles"); zip.holds(part)) {
    workbook.shared.formats = parse_cell_formats(zip.read(part), zip.source());
  }
  return workbook;
}

struct Candidate {
  const Tab* tab = nullptr;
  Sheet sheet;
  std::size_t header_line = 0;
  HeaderEvidence evidence;

  auto rank() const {
    return std::tuple(evidence.wanted_names, sheet.lines.back().number > header_line, tab->is_shown);
  }
};

Candidate weigh_sheet(const Tab& tab, Sheet sheet, const HeaderFinder& finder) {
  std::erase_if(sheet.lines,
                [](const Sheet::Line& line) { return std::ranges::all_of(line.cells, is_blank, &Sheet::Cell::value); });
  Candidate candidate{&tab, std::move(sheet)};
  for (std::size_t i = 0; i < std::min(header_reach, candidate.sheet.lines.size()); ++i) {
    const Sheet::Line& line = candidate.sheet.lines[i];
    std::vector<Json> cells;
    cells.reserve(line.cells.size());
    for (const Sheet::Cell& cell : line.cells) cells.push_back(cell.value);
    const HeaderEvidence evidence = finder.weigh(cells, i == 0);
    if (evidence <= candidate.evidence) continue;
    candidate.evidence = evidence;
    candidate.header_line = line.number;
  }
  return candidate;
}

void join_continued(Table& table) {
  // Joined from the right, each part is added to the one before it.
  std::vector<bool> continues(table.columns.size());
  for (std::size_t i = 1, first = 0; i < table.columns.size(); ++i) {
    continues[i] = table.columns[i] == continuation_name(table.columns[first], i - first + 1);
    if (!continues[i]) first = i;
  }
  for (std::size_t i = continues.size(); i-- > 1;) {
    if (!continues[i]) continue;
    for (Table::Record& record : table.records) {
      const std::string rest = cell_text(record.cells[i]);
      if (!rest.empty()) record.cells[i - 1] = cell_text(record.cells[i - 1]) + rest;
      record.cells.erase(record.cells.begin() + static_cast<std::ptrdiff_t>(i));
    }
    table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

Table table_in(const Context& context, Candidate chosen, const std::string& source) {
  // Columns that hold nothing, such as a margin, are left out.
  std::map<std::size_t, std::size_t> places;
  std::vector<std::string> valueless;
  for (const Sheet::Line& line : chosen.sheet.lines) {
    if (line.number < chosen.header_line) continue;
    for (const Sheet::Cell& cell : line.cells) {
      places[cell.column];
      if (cell.value.is_null()) valueless.push_back(column_letters(cell.column) + std::to_string(line.number));
    }
  }
  check_shape(chosen.sheet.lines.size(), places.size(), source);
  std::size_t width = 0;
  for (auto& [column, place] : places) place = width++;

  GridBuilder builder(source, chosen.header_line);
  for (Sheet::Line& line : chosen.sheet.lines) {
    std::vector<Json> cells;
    for (std::size_t i = 0; i < line.cells.size() && line.number >= chosen.header_line; ++i) {
      cells.resize(places.at(line.cells[i].column), "");
      cells.push_back(std::move(line.cells[i].value));
    }
    builder.add(line.number, std::move(cells), true);
  }
  if (!valueless.empty()) {
    context.warn(fmt::format(
        "{}: took {} as missing, for an error such as #N/A or a formula with no saved value. The first is {}", source,
        counted(valueless.size(), "cell"), valueless.front()));
  }
  Table table = std::move(builder).finish(context, "");
  join_continued(table);
  return table;
}

}  // namespace

bool is_workbook(const Zip& zip) {
  const std::string book = book_part(zip);
  return zip.holds(book) && book.ends_with("workbook.xml");
}

std::string continuation_name(const std::string& column, std::size_t part) {
  return fmt::format("{} (continued {})", column, part);
}

Table parse_xlsx(const Context& context, const Zip& zip, const std::string& sheet,
                 const std::vector<std::string>& wanted, CellForm form) {
  const std::string& source = zip.source();
  Workbook workbook = open_workbook(zip);
  workbook.shared.form = form;
  const HeaderFinder finder(wanted);
  std::optional<Candidate> best;
  std::vector<std::string> names;
  std::string rival;
  for (const Tab& tab : workbook.tabs) {
    if (!sheet.empty() && lower(tab.name) != lower(sheet)) {
      names.push_back(tab.name);
      continue;
    }
    Candidate candidate = weigh_sheet(tab, parse_sheet(zip.read(tab.part), workbook.shared, source), finder);
    if (candidate.sheet.lines.empty()) continue;
    names.push_back(tab.name);
    if (!best || candidate.rank() > best->rank()) {
      best = std::move(candidate);
      rival.clear();
    } else if (candidate.rank() == best->rank() && candidate.evidence.wanted_names > 0) {
      rival = tab.name;
    }
  }
  const auto listed = [&] { return shorten(fmt::format("{}", fmt::join(names, ", ")), 400); };
  if (!best && sheet.empty()) throw InputError("{}: the workbook is empty", source);
  if (!best) throw InputError("{}: it has no such sheet with anything in it (others: {})", source, listed());
  const std::string name = best->tab->name;
  if (!rival.empty()) {
    throw InputError(R"({0}: the sheets "{1}" and "{2}" could each be meant. Name one, as in "{0}#{1}".)", source, name,
                     rival);
  }
  std::erase(names, name);
  if (sheet.empty() && !names.empty()) {
    context.warn(fmt::format(R"({0}: read the sheet "{1}", and left out {2}. "{0}#SHEET" names another)", source, name,
                             listed()));
  }
  return table_in(context, std::move(*best), source);
}

}  // namespace evenhand
