#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/markup.hpp"

namespace evenhand {

// An SVG file that is written from the top down. Lengths are in pixels, from the left margin.
class SvgSheet {
 public:
  static constexpr double row_height = 20;

  // `width` is that of what will be drawn. Longer lines of prose are wrapped.
  SvgSheet(double width, std::string_view title, std::string_view caption);

  // Room enough for a label and a gap after it. SVG cannot measure text, so this goes by its characters.
  static double width_of(std::string_view text);
  // One line, in the middle of a row. `style` is a class of plot.css.
  static Html text(double x, std::string_view words, std::string_view style = "");

  // The marks are placed as if the row began at a height of 0.
  void add_row(const Html& marks, double height = row_height);
  void add_prose(std::string_view words, std::string_view style = "quiet");
  // Each name after its symbol, which is drawn around the origin.
  void add_legend(const std::vector<Html>& symbols, const std::vector<std::string>& names);

  std::string file() const;

 private:
  double width_;
  std::string title_;
  double height_ = 0;
  Html rows_;
};

}  // namespace evenhand
