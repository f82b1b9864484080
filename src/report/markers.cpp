#include "report/markers.hpp"

#include <array>

#include "report/page.hpp"

namespace evenhand {

Html marker_svg(std::size_t series, std::string_view x, std::string_view y, double radius, std::string_view title) {
  // After the circle, in the order of evidence.css: a square, a triangle, a diamond, a triangle down and a cross. Each
  // is about as large as a circle of radius 5.
  constexpr std::array<std::string_view, 5> outlines = {"M-4.5-4.5h9v9h-9z", "M0-6l6 10.5h-12z",
                                                        "M0-6.5L6.5 0 0 6.5-6.5 0z", "M0 6l6-10.5h-12z",
                                                        "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z"};
  const Html tip = title.empty() ? Html() : Html::format("<title>{}</title>", title);
  const std::size_t shape = colour_of(series);
  if (shape == 0) return Html::format("<circle cx='{}' cy='{}' r='{:g}'>{}</circle>", x, y, radius, tip);
  const std::string_view outline = outlines.at(shape - 1);
  if (!x.ends_with('%'))
    return Html::format("<path transform='translate({} {}) scale({:g})' d='{}'>{}</path>", x, y, radius / 5, outline,
                        tip);
  // A path cannot be placed in percent, and an inner svg can.
  return Html::format("<svg x='{}' y='{}'><path transform='scale({:g})' d='{}'>{}</path></svg>", x, y, radius / 5,
                      outline, tip);
}

}  // namespace evenhand
