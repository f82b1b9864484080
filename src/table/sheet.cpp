#include "table/sheet.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <map>

#include "base/dates.hpp"
#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "table/limits.hpp"
#include "table/number_format.hpp"
#include "table/xml.hpp"

namespace evenhand {
namespace {

std::optional<std::size_t> index_in(std::string_view text) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(index) : std::nullopt;
}

// Characters that XML cannot hold are written as _x000D_.
std::string without_escapes(std::string text) {
  static const Pattern escapes("(?:_x[0-9A-Fa-f]{4}_)++");
  if (!contains(text, "_x")) return text;
  std::string result;
  std::size_t from = 0;
  for (const Match& match : escapes.find_all(text)) {
    const std::string units = replace_all(replace_all(match.groups[0], "_x", "\\u"), "_", "");
    result.append(text, from, match.begin - from).append(parse_json('"' + units + '"', "").get<std::string>());
    from = match.end;
  }
  return result.append(text, from);
}

// Gathers the runs of a text, less the guides to its pronunciation.
class RichText {
 public:
  void open(std::string_view name) { is_guide_ = is_guide_ || name == "rPh"; }
  void close(std::string_view name, std::string_view text) {
    if (name == "rPh") is_guide_ = false;
    if (name == "t" && !is_guide_) text_ += text;
  }
  std::string take() { return without_escapes(std::exchange(text_, "")); }

 private:
  std::string text_;
  bool is_guide_ = false;
};

bool is_date_format(std::string_view code) {
  static const Pattern literal(R"("[^"]*+"|\\.|[_*].|\[[^\]]*+\])");
  return lower(literal.replace(code.substr(0, 255), "")).find_first_of("dy") != std::string::npos;
}

Json date_cell(double days) {
  const auto seconds = static_cast<std::time_t>(std::llround(seconds_of_serial(days)));
  std::tm parts{};
  std::array<char, 32> text{};
  gmtime_r(&seconds, &parts);
  std::strftime(text.data(), text.size(), seconds % 86400 == 0 ? "%Y-%m-%d" : "%Y-%m-%dT%H:%M:%S", &parts);
  return text.data();
}

class SheetReader {
 public:
  SheetReader(const SheetContext& context, const std::string& source) : context_(context), source_(source) {}

  void open(const XmlElement& element) {
    inline_text_.open(element.name);
    if (element.name == "row") {
      const std::size_t next = index_in(element.attribute("r")).value_or(row_ + 1);
      if (next <= row_ || next > max_cells) damaged("its rows are out of order");
      row_ = next;
      next_column_ = 0;
    } else if (element.name == "c") {
      move_to(element.attribute("r"));
      type_ = element.attribute("t");
      style_ = index_in(element.attribute("s")).value_or(0);
      value_.clear();
      has_formula_ = false;
    }
  }

  void close(std::string_view name, std::string_view text) {
    inline_text_.close(name, text);
    if (name == "v") value_ = text;
    if (name == "f") has_formula_ = true;
    if (name != "c") return;
    Json value = context_.form == CellForm::displayed ? displayed(cell_value()) : cell_value();
    if (row_ == 0 || column_ < next_column_) damaged("its cells are out of order");
    next_column_ = column_ + 1;
    if (const auto* held = value.get_ptr<const std::string*>()) {
      if (held->empty()) return;
      // One shared string may stand in every cell.
      bytes_ += held->size();
      check_unpacked_size(bytes_, source_);
    }
    if (sheet_.lines.empty() || sheet_.lines.back().number != row_) sheet_.lines.push_back({row_});
    sheet_.lines.back().cells.push_back({column_, std::move(value)});
  }

  Sheet take() && { return std::move(sheet_); }

 private:
  [[noreturn]] void damaged(std::string_view cause) const {
    throw InputError("{}:{}: the sheet is damaged ({})", source_, row_, cause);
  }

  void move_to(std::string_view reference) {
    std::size_t number = 0;
    for (const char letter : lower(reference.substr(0, 4))) {
      if (letter < 'a' || letter > 'z') break;
      number = number * 26 + static_cast<std::size_t>(letter - 'a') + 1;
    }
    column_ = number == 0 ? next_column_ : number - 1;
    check_shape(1, column_ + 1, source_);
  }

  const CellFormat& format() const {
    static const CellFormat general{"General"};
    return style_ < context_.formats.size() ? context_.formats[style_] : general;
  }

  Json not_displayed(std::string_view cause) const {
    const std::string text = fmt::format("the cell {}{} {}", column_letters(column_), row_, cause);
    return Json::binary({text.begin(), text.end()});
  }

  Json displayed(Json value) const {
    if (value.is_null())
      return not_displayed(type_ == "e" ? "holds the error " + value_ : "is a formula with no saved value");
    if (value.is_boolean()) return value.get<bool>() ? "TRUE" : "FALSE";
    const auto number = type_.empty() || type_ == "n" ? parse_number(value_) : std::nullopt;
    if (!number) return displayed_text(value.get<std::string>(), format().code);
    // A date that each country's spreadsheet shows in its own way has no one display, so it stays ISO text.
    if (value.is_string() && is_shown_by_country(format().code)) return value;
    const double offset = context_.counts_from_1904 ? 1462 : 0;
    if (auto text = displayed_number(*number, format().code, offset)) return std::move(*text);
    return not_displayed(fmt::format(
        "has {}, which cannot be shown as a spreadsheet shows it. Store it as text.",
        format().code.empty() ? "a country's own number format" : "the number format " + shorten(format().code, 60)));
  }

  Json cell_value() {
    std::string written = inline_text_.take();
    if (type_ == "inlineStr" && value_.empty()) return written;
    if (type_ == "str" || type_ == "d" || type_ == "inlineStr") return without_escapes(value_);
    if (type_ == "e" || (value_.empty() && has_formula_)) return nullptr;
    if (value_.empty()) return "";
    if (type_ == "b") return value_ == "1" || value_ == "true";
    if (type_ == "s") {
      const std::size_t index = index_in(trim(value_)).value_or(context_.strings.size());
      if (index >= context_.strings.size()) damaged("a cell's text is missing");
      return context_.strings[index];
    }
    const auto number = parse_number(value_);
    if (!number) return value_;
    const bool is_date = format().is_date;
    if (is_date && *number >= 0 && *number < 2.9e6) return date_cell(*number + (context_.counts_from_1904 ? 1462 : 0));
    // An id may have more digits than a double holds.
    if (const auto whole = index_in(value_)) return *whole;
    return *number == std::trunc(*number) && std::abs(*number) < 1e18 ? Json(std::llround(*number)) : Json(*number);
  }

  const SheetContext& context_;
  const std::string& source_;
  Sheet sheet_;
  std::uint64_t bytes_ = 0;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  std::size_t next_column_ = 0;
  std::string type_;
  std::size_t style_ = 0;
  std::string value_;
  bool has_formula_ = false;
  RichText inline_text_;
};

}  // namespace

std::vector<std::string> parse_shared_strings(std::string_view xml, const std::string& source) {
  std::vector<std::string> strings;
  RichText rich;
  const auto close = [&](std::string_view name, std::string_view text) {
    rich.close(name, text);
    if (name != "si") return;
    strings.push_back(rich.take());
    check_shape(strings.size(), 1, source);
  };
  walk_xml(xml, source, {[&](const XmlElement& element) { rich.open(element.name); }, close});
  return strings;
}

std::vector<CellFormat> parse_cell_formats(std::string_view xml, const std::string& source) {
  std::map<std::size_t, CellFormat> defined;
  std::vector<CellFormat> styles;
  bool is_in_cell_styles = false;
  const auto open = [&](const XmlElement& element) {
    const std::size_t id = index_in(element.attribute("numFmtId")).value_or(0);
    // A format has at most 255 characters.
    const std::string_view code = element.attribute("formatCode").substr(0, 1020);
    if (element.name == "numFmt") defined[id] = {std::string(code), is_date_format(code)};
    if (element.name == "cellXfs") is_in_cell_styles = true;
    if (element.name != "xf" || !is_in_cell_styles) return;
    const bool is_built_in = (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || (id >= 50 && id <= 58);
    styles.push_back(defined.contains(id) ? defined.at(id) : CellFormat{built_in_format(id), is_built_in});
  };
  const auto close = [&](std::string_view name, std::string_view /*text*/) {
    if (name == "cellXfs") is_in_cell_styles = false;
  };
  walk_xml(xml, source, {open, close});
  return styles;
}

Sheet parse_sheet(std::string_view xml, const SheetContext& context, const std::string& source) {
  SheetReader reader(context, source);
  walk_xml(xml, source,
           {[&](const XmlElement& element) { reader.open(element); },
            [&](std::string_view name, std::string_view text) { reader.close(name, text); }});
  return std::move(reader).take();
}

std::string column_letters(std::size_t column) {
  std::string letters;
  for (++column; column > 0; column = (column - 1) / 26)
    letters.insert(0, 1, static_cast<char>('A' + (column - 1) % 26));
  return letters;
}

}  // namespace evenhand
