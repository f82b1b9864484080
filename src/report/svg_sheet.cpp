#include "report/svg_sheet.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr double sheet_margin = 14;
constexpr double least_sheet_width = 420;
// Of a character at 12 pixels, with some to spare for a wide font.
constexpr double character_width = 6.6;
constexpr double gap_after_text = 14;
// A title is in bold, and larger.
constexpr double title_scale = 1.3;

}  // namespace

SvgSheet::SvgSheet(double width, std::string_view title, std::string_view caption)
    : width_(std::max(width, least_sheet_width)), title_(title) {
  add_prose(title, "title");
  add_prose(caption);
  height_ += row_height / 3;
}

double SvgSheet::width_of(std::string_view text) {
  double characters = 0;
  for (const unsigned char byte : text) {
    const bool is_broad = byte == 'm' || byte == 'w' || (byte >= 'A' && byte <= 'Z');
    // From U+3000 on, most characters are twice as wide.
    if ((byte & 0xC0U) != 0x80U) characters += byte >= 0xE3U ? 2 : is_broad ? 1.6 : 1;
  }
  return text.empty() ? 0 : characters * character_width + gap_after_text;
}

Html SvgSheet::text(double x, std::string_view words, std::string_view style) {
  if (words.empty()) return {};
  return Html::format("<text class='{}' x='{:.1f}' y='14'>{}</text>", style, x, printable(words));
}

void SvgSheet::add_row(const Html& marks, double height) {
  rows_ += Html::format("<g transform='translate({:g} {:.1f})'>{}</g>\n", sheet_margin, sheet_margin + height_, marks);
  height_ += height;
}

void SvgSheet::add_prose(std::string_view words, std::string_view style) {
  const double scale = style == "title" ? title_scale : 1;
  std::string line;
  const auto end_line = [&] {
    if (!line.empty()) add_row(text(0, line, style), 16 * scale);
    line.clear();
  };
  for (const std::string& word : split(printable(words), ' ')) {
    if (scale * (width_of(line) + width_of(word) - gap_after_text) > width_) end_line();
    line += line.empty() ? word : " " + word;
  }
  end_line();
}

void SvgSheet::add_legend(const std::vector<Html>& symbols, const std::vector<std::string>& names) {
  constexpr double symbol_width = 16;
  Html row;
  double x = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const double width = symbol_width + width_of(names[i]);
    if (x > 0 && x + width > width_) {
      add_row(row);
      row = {};
      x = 0;
    }
    row += Html::format("<g transform='translate({:.1f} 10)'>{}</g>{}", x + 6, symbols.at(i),
                        text(x + symbol_width, names[i]));
    x += width;
  }
  add_row(row);
}

std::string SvgSheet::file() const {
  return Html::format(
             "<svg xmlns='http://www.w3.org/2000/svg' width='{0:.0f}' height='{1:.0f}' viewBox='0 0 {0:.0f} {1:.0f}' "
             "role='img'>\n<title>{2}</title>\n<style>{3}</style>\n<rect width='{0:.0f}' height='{1:.0f}' "
             "fill='#fff'/>\n{4}</svg>\n",
             width_ + 2 * sheet_margin, height_ + 2 * sheet_margin, title_, Html::from_template("plot.css", {}), rows_)
      .str();
}

}  // namespace evenhand
