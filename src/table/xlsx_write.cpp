#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "table/grid.hpp"
#include "table/sheet.hpp"
#include "table/xlsx.hpp"

namespace evenhand {
namespace {

constexpr std::size_t sheet_rows = 1'048'576;
constexpr std::size_t sheet_columns = 16'384;
// A cell holds 32,767 characters, and none takes less than a byte.
constexpr std::size_t piece_bytes = 32'000;

std::string as_xml(std::string_view text) {
  std::string xml;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto c = static_cast<unsigned char>(text[at]);
    const std::string_view rest = text.substr(at);
    if (c == '<' || c == '>' || c == '&' || c == '\r') {
      xml += fmt::format("&#{};", c);
    } else if ((c < 0x20 && c != '\n' && c != '\t') ||
               (rest.starts_with("_x") && rest.size() > 6 &&
                (rest[6] == '_' || static_cast<unsigned char>(rest[6]) < 0x20 || rest[6] == '\xEF'))) {
      xml += fmt::format("_x{:04X}_", c);
    } else if (rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF")) {
      xml += rest[2] == '\xBE' ? "_xFFFE_" : "_xFFFF_";
      at += 2;
    } else {
      xml += text[at];
    }
  }
  return xml;
}

// What goes in a cell and in those that continue it.
std::vector<Json> pieces_of(const Json& cell) {
  // A spreadsheet keeps 15 digits of a number.
  if (cell.is_boolean() || (cell.is_number() && std::abs(cell.get<double>()) < 1e15)) return {cell};
  const std::string whole = valid_utf8(cell_text(cell));
  std::vector<Json> pieces;
  for (std::string_view text = whole; !text.empty();) {
    std::size_t size = std::min(piece_bytes, text.size());
    while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) --size;
    // Text is never run here, but the reader takes an apostrophe off what looks guarded.
    const std::string piece(text.substr(0, size));
    pieces.emplace_back(piece.starts_with('\'') && needs_guard(piece) ? "'" + piece : piece);
    text.remove_prefix(size);
  }
  return pieces;
}

void append_row(std::string& xml, std::size_t number, const std::vector<Json>& cells,
                const std::vector<std::size_t>& starts) {
  xml += fmt::format(R"(<row r="{}">)", number);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::size_t column = starts.empty() ? i : starts[i];
    for (const Json& piece : pieces_of(cells[i])) {
      xml += fmt::format(R"(<c r="{}{}")", column_letters(column++), number);
      if (piece.is_string()) {
        xml += fmt::format(R"( s="1" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>)",
                           as_xml(cell_text(piece)));
      } else if (piece.is_boolean()) {
        xml += fmt::format(R"( t="b"><v>{:d}</v></c>)", piece.get<bool>());
      } else {
        xml += fmt::format("><v>{}</v></c>", cell_text(piece));
      }
    }
  }
  xml += "</row>";
}

std::vector<std::pair<std::string, std::string>> parts_around(std::string rows) {
  constexpr std::string_view schemas = "http://schemas.openxmlformats.org";
  const std::string main = fmt::format(R"(xmlns="{}/spreadsheetml/2006/main")", schemas);
  const std::string kinds = fmt::format("{}/officeDocument/2006/relationships", schemas);
  const auto relation = [&](const char* type, const char* target) {
    return fmt::format(R"(<Relationship Id="{1}" Type="{0}/{1}" Target="{2}"/>)", kinds, type, target);
  };
  const auto relations = [&](const std::string& list) {
    return fmt::format(R"(<Relationships xmlns="{}/package/2006/relationships">{}</Relationships>)", schemas, list);
  };
  const auto typed = [](const char* part, const char* type) {
    return fmt::format(
        R"(<Override PartName="/xl/{}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"/>)",
        part, type);
  };
  std::vector<std::pair<std::string, std::string>> parts = {
      {"[Content_Types].xml", fmt::format(R"(<Types xmlns="{}/package/2006/content-types"><Default Extension="rels" )"
                                          R"(ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
                                          R"(<Default Extension="xml" ContentType="application/xml"/>{}{}{}</Types>)",
                                          schemas, typed("workbook", "sheet.main"),
                                          typed("worksheets/sheet1", "worksheet"), typed("styles", "styles"))},
      {"_rels/.rels", relations(relation("officeDocument", "xl/workbook.xml"))},
      {"xl/workbook.xml",
       fmt::format(
           R"(<workbook {} xmlns:r="{}"><sheets><sheet name="Rows" sheetId="1" r:id="worksheet"/></sheets></workbook>)",
           main, kinds)},
      {"xl/_rels/workbook.xml.rels",
       relations(relation("worksheet", "worksheets/sheet1.xml") + relation("styles", "styles.xml"))},
      // Style 1 keeps text from turning into a formula or a date even when its cell is edited.
      {"xl/styles.xml",
       fmt::format(
           R"(<styleSheet {}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>)"
           R"(<fills count="2"><fill><patternFill patternType="none"/></fill>)"
           R"(<fill><patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders>)"
           R"(<cellStyleXfs count="1"><xf numFmtId="0"/></cellStyleXfs><cellXfs count="2">)"
           R"(<xf numFmtId="0" xfId="0"/><xf numFmtId="0" xfId="0" quotePrefix="1"/></cellXfs>)"
           R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)",
           main)}};
  rows.insert(0, fmt::format("<worksheet {}><sheetData>", main)).append("</sheetData></worksheet>");
  parts.emplace_back("xl/worksheets/sheet1.xml", std::move(rows));
  for (auto& [name, xml] : parts) xml.insert(0, R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)");
  return parts;
}

}  // namespace

std::string format_xlsx(const Table& table, const std::string& source) {
  std::vector<Json> header;
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    std::size_t parts = 1;
    for (const Table::Record& record : table.records) parts = std::max(parts, pieces_of(record.cells[i]).size());
    const std::string name = shorten(table.columns[i], piece_bytes / 2);
    starts.push_back(header.size());
    header.emplace_back(name);
    for (std::size_t part = 2; part <= parts; ++part) header.emplace_back(continuation_name(name, part));
  }
  if (table.records.size() >= sheet_rows || header.size() > sheet_columns) {
    throw InputError("{}: a sheet holds {} rows of {} columns at most. Write .csv or .parquet.", source,
                     with_commas(sheet_rows), with_commas(sheet_columns));
  }
  std::string rows;
  append_row(rows, 1, header, {});
  for (std::size_t i = 0; i < table.records.size(); ++i) append_row(rows, i + 2, table.records[i].cells, starts);
  return format_zip(parts_around(std::move(rows)));
}

}  // namespace evenhand
