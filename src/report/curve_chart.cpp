#include <algorithm>
#include <cmath>

#include "report/charts.hpp"
#include "report/markers.hpp"
#include "report/page.hpp"

namespace evenhand {
namespace {

// A round number at or over every point.
double top_of(const exhibits::CurveChart& chart) {
  double top = 1e-3;
  for (const auto& curve : chart.curves) {
    for (const auto& point : curve.points) top = std::max(top, point.y);
  }
  const double unit = 0.4 * std::pow(10, std::floor(std::log10(top)));
  return std::ceil(top / unit) * unit;
}

}  // namespace

Html html_of(const exhibits::CurveChart& chart) {
  const double top = top_of(chart);
  // In percent, so that the text keeps its size at any width.
  const auto x = [&](double value) { return 100 * value / chart.last_x; };
  const auto y = [&](double value) { return 100 * (1 - value / top); };
  Html svg;
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const double tick = std::round(share * chart.last_x);
    svg += Html::format(
        "<line class=grid x1='0' x2='100%' y1='{0:.2f}%' y2='{0:.2f}%'/>"
        "<text x='-8' y='{0:.2f}%' dy='4' text-anchor=end>{1:.3g}</text>"
        "<text x='{2:.2f}%' y='100%' dy='18' text-anchor=middle>{3}</text>",
        y(share * top), share * top, x(tick), tick);
  }
  Html legend;
  for (const auto& [name, series, points] : chart.curves) {
    legend += chip_html(name, series);
    Html marks;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto& from = points[i == 0 ? 0 : i - 1];
      marks += Html::format("<line class=trend x1='{:.2f}%' y1='{:.2f}%' x2='{:.2f}%' y2='{:.2f}%'/>", x(from.x),
                            y(from.y), x(points[i].x), y(points[i].y));
      marks += marker_svg(series, fmt::format("{:.2f}%", x(points[i].x)), fmt::format("{:.2f}%", y(points[i].y)), 3);
    }
    svg += Html::format("<g class=c{}>{}</g>", colour_of(series), marks);
  }
  return Html::format("<figure>{}<div class=curves><svg role=img aria-label='{}'>{}</svg></div></figure>",
                      caption_html(chart.title, chart.caption, legend), chart.title, svg);
}

}  // namespace evenhand
