#include "table/csv.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "table/grid.hpp"
#include "table/limits.hpp"

namespace evenhand {
namespace {

struct Dialect {
  char separator = ',';
  bool quotes = true;
};

struct Line {
  std::size_t number = 0;
  std::vector<Json> fields;
  // What is wrong with it, if anything.
  std::string fault;
};

class Scanner {
 public:
  Scanner(std::string_view text, Dialect dialect, std::size_t line) : text_(text), dialect_(dialect), line_(line) {}

  // The next line that holds anything.
  std::optional<Line> next() {
    while (at_ < text_.size()) {
      Line line{.number = line_};
      do {
        line.fields.emplace_back(field(line));
      } while (line.fields.size() <= max_columns && take(dialect_.separator));
      if (line.fields.size() > max_columns)
        line.fault = fmt::format("over the limit of {} columns", with_commas(max_columns));
      take_line_end();
      if (!std::ranges::all_of(line.fields, is_blank) || !line.fault.empty()) return line;
    }
    return std::nullopt;
  }

 private:
  bool take(char wanted) {
    if (at_ >= text_.size() || text_[at_] != wanted) return false;
    ++at_;
    return true;
  }

  bool take_line_end() {
    const bool carriage_return = take('\r');
    const bool ended = take('\n') || carriage_return;
    if (ended) ++line_;
    return ended;
  }

  std::string_view bare_text() {
    const std::size_t begin = at_;
    while (at_ < text_.size() && text_[at_] != dialect_.separator && text_[at_] != '\n' && text_[at_] != '\r') ++at_;
    return text_.substr(begin, at_ - begin);
  }

  std::string field(Line& line) {
    const std::size_t quote = text_.find_first_not_of(' ', at_);
    if (!dialect_.quotes || quote == std::string_view::npos || text_[quote] != '"') return std::string(bare_text());
    at_ = quote + 1;
    std::string value;
    while (true) {
      const std::size_t begin = at_;
      if (at_ == text_.size()) {
        line.fault = "a quoted cell is never closed";
        return value;
      }
      if (take_line_end()) {
        value += text_.substr(begin, at_ - begin);
      } else if (text_[at_++] != '"' || take('"')) {
        value += text_[begin];
      } else {
        break;
      }
    }
    if (!trim(bare_text()).empty()) line.fault = "text follows a closing quote; a quote inside a cell must be doubled";
    return value;
  }

  std::string_view text_;
  Dialect dialect_;
  std::size_t line_;
  std::size_t at_ = 0;
};

struct Layout {
  Dialect dialect;
  std::size_t header_line = 0;
  HeaderEvidence evidence;
};

Layout find_layout(std::string_view text, std::string_view separators, std::size_t first_line,
                   const std::vector<std::string>& wanted) {
  const HeaderFinder finder(wanted);
  // No header lies further in.
  text = text.substr(0, std::size_t{4} << 20U);
  std::optional<Layout> best;
  for (const char separator : separators) {
    Scanner scanner(text, {separator}, first_line);
    for (std::size_t i = 0; i < header_reach; ++i) {
      const auto line = scanner.next();
      if (!line) break;
      const Layout layout{{separator}, line->number, finder.weigh(line->fields, i == 0)};
      if (!best || layout.evidence > best->evidence) best = layout;
    }
  }
  return best.value_or(Layout{});
}

Table read_lines(const Context& context, std::string_view text, const Layout& layout, std::size_t first_line,
                 const std::string& source, const ColumnFilter& filter) {
  GridBuilder builder(source, layout.header_line, filter);
  Scanner scanner(text, layout.dialect, first_line);
  while (auto line = scanner.next()) {
    if (!line->fault.empty() && line->number >= layout.header_line)
      throw InputError("{}:{}: {}", source, line->number, line->fault);
    builder.add(line->number, std::move(line->fields));
  }
  return std::move(builder).finish(context, nullptr);
}

// Takes off a first line such as "sep=;", and returns the separator that it names.
std::string_view take_declared_separator(std::string_view& text) {
  static const Pattern declared(R"re((?i)^"?sep=([\t -~])"?[,;\t ]*(?:\r\n?|\n))re");
  const auto match = declared.find(text.substr(0, 200));
  if (!match) return {};
  text.remove_prefix(match->end);
  return match->groups[1];
}

std::string format_cell(const Json& cell) {
  // A column of a CSV that is passed on must stay one of numbers.
  static const Pattern negative(R"(\A-[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?\z)");
  std::string text = cell_text(cell);
  if (needs_guard(text) && !negative.found_in(text)) text.insert(0, "'");
  // Any of these may be taken for the separator, by a spreadsheet in another locale.
  if (text.find_first_of(",;\t|\"\r\n") == std::string::npos) return text;
  return '"' + replace_all(text, "\"", "\"\"") + '"';
}

}  // namespace

Table parse_csv(const Context& context, std::string_view text, const std::string& source,
                const std::vector<std::string>& wanted, const ColumnFilter& filter) {
  const std::string_view declared = take_declared_separator(text);
  const std::size_t first_line = declared.empty() ? 1 : 2;
  Layout layout = find_layout(text, declared.empty() ? ",;\t|" : declared, first_line, wanted);
  try {
    return read_lines(context, text, layout, first_line, source, filter);
  } catch (const InputError&) {
    const bool is_one_column =
        layout.evidence.width == 1 && layout.evidence.wanted_names == 1 && layout.dialect.separator == ',';
    if (layout.dialect.separator != '\t' && !is_one_column) throw;
    // Many programs write tab-separated text with no quoting, so that a quote is just a character. A spreadsheet that
    // separates by semicolons puts no quotes around commas, and has no separator to show for a single column.
    layout.dialect = is_one_column ? Dialect{';'} : Dialect{'\t', false};
    Table table = read_lines(context, text, layout, first_line, source, filter);
    context.warn(fmt::format("{}: {}", source,
                             is_one_column ? "it has one column, so commas are taken as part of the text"
                                           : "its quotes are not those of CSV, so they are taken as part of the text"));
    return table;
  }
}

std::vector<std::vector<std::string>> csv_lines(std::string_view text, char separator) {
  std::vector<std::vector<std::string>> lines;
  Scanner scanner(text, {separator}, 1);
  while (const auto line = scanner.next()) {
    std::vector<std::string>& cells = lines.emplace_back();
    for (const Json& field : line->fields) cells.emplace_back(trim(cell_text(field)));
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
  }
  return lines;
}

bool has_header(std::string_view text, const std::vector<std::string>& wanted) {
  if (!take_declared_separator(text).empty()) return true;
  // A sentence may well begin "Post, …".
  const Layout layout = find_layout(text, "\t,;|", 1, wanted);
  const auto& [names, is_first, width] = layout.evidence;
  const bool is_tabbed = layout.dialect.separator == '\t';
  return names > 1 || (names == 1 && (width == 1 ? is_first : is_tabbed));
}

std::string format_csv(const Table& table, char separator) {
  std::string text;
  const auto write = [&](const auto& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i > 0) text += separator;
      text += format_cell(cells[i]);
    }
    text += '\n';
  };
  write(table.columns);
  for (const Table::Record& record : table.records) write(record.cells);
  return text;
}

}  // namespace evenhand
