#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "report/charts.hpp"
#include "report/layout.hpp"
#include "report/markers.hpp"
#include "report/page.hpp"

namespace evenhand {
namespace {

using exhibits::TrendChart;

// In the units of a chart's view box.
constexpr double chart_left = 46;
constexpr double chart_width = 424;
constexpr double chart_top = 8;
constexpr double chart_height = 180;
// With more models than this, they are numbered and not named.
constexpr std::size_t named_models = 5;

struct Scale {
  double low = 0;
  double high = 1;
  double step = 0.25;

  double y(double value) const { return chart_top + chart_height * (high - value) / (high - low); }
};

// Round ticks around all the intervals, and around zero or the neutral value.
Scale scale_of(const TrendChart& chart) {
  double low = chart.neutral.value_or(0);
  double high = low;
  for (const TrendChart::Line& line : chart.lines) {
    for (const auto& point : line.points) {
      if (!point || !point->value) continue;
      low = std::min(low, point->low.value_or(*point->value));
      high = std::max(high, point->high.value_or(*point->value));
    }
  }
  high = std::max(high, low + 0.04);
  const double rough = (high - low) / 5;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
  return {std::floor(low / step) * step, std::ceil(high / step) * step, step};
}

double model_x(const TrendChart& chart, double place) {
  return chart_left + chart_width * (place + 0.5) / static_cast<double>(chart.models.size());
}

Html axes_svg(const TrendChart& chart, const Scale& scale) {
  Html svg;
  const auto rule = [&](double value, std::string_view style) {
    svg += Html::format("<line class='{0}' x1='{1}' x2='{2}' y1='{3:.1f}' y2='{3:.1f}'/>", style, chart_left,
                        chart_left + chart_width, scale.y(value));
  };
  for (long tick = std::lround(scale.low / scale.step); tick <= std::lround(scale.high / scale.step); ++tick) {
    const double value = static_cast<double>(tick) * scale.step;
    rule(value, "grid");
    svg += Html::format("<text x='{}' y='{:.1f}' text-anchor='end'>{:g}</text>", chart_left - 6, scale.y(value) + 4,
                        value);
  }
  if (chart.neutral) rule(*chart.neutral, "neutral");
  const std::size_t count = chart.models.size();
  for (std::size_t i = 0; i < count; ++i) {
    // The end of a model's name is what tells it from the next.
    const std::string name = chart.models[i].substr(chart.models[i].rfind('/') + 1);
    svg += Html::format("<text x='{:.1f}' y='{}' text-anchor='middle'>{}</text>",
                        model_x(chart, static_cast<double>(i)), chart_top + chart_height + 18,
                        count > named_models ? std::to_string(i + 1) : shorten(name, 68 / count));
  }
  return svg;
}

Html line_svg(const TrendChart& chart, const Scale& scale, std::size_t number) {
  const TrendChart::Line& line = chart.lines[number];
  // Side by side, so that one interval does not hide another.
  const double shift = 0.24 * ((static_cast<double>(number) + 0.5) / static_cast<double>(chart.lines.size()) - 0.5);
  std::string path;
  Html marks;
  bool is_joined = false;
  for (std::size_t i = 0; i < line.points.size(); ++i) {
    const auto& point = line.points[i];
    const bool has_value = point && point->value;
    if (has_value) {
      const double x = model_x(chart, static_cast<double>(i) + shift);
      path += fmt::format("{}{:.1f} {:.1f}", is_joined ? 'L' : 'M', x, scale.y(*point->value));
      if (point->low) {
        marks += Html::format("<line class='interval' x1='{0:.1f}' x2='{0:.1f}' y1='{1:.1f}' y2='{2:.1f}'/>", x,
                              scale.y(*point->low), scale.y(*point->high));
      }
      marks += marker_svg(number, fmt::format("{:.1f}", x), fmt::format("{:.1f}", scale.y(*point->value)), 4,
                          fmt::format("{}, {}: {}", chart.models[i], line.name, figure_text(*point)));
    }
    is_joined = has_value;
  }
  return Html::format("<g class='c{}'><path class='trend' d='{}'/>{}</g>", colour_of(number), path, marks);
}

Html trend_chart_html(const TrendChart& chart) {
  Html legend;
  std::string reason;
  bool has_point = false;
  for (std::size_t number = 0; number < chart.lines.size(); ++number) {
    legend += chip_html(chart.lines[number].name, number) + Html(" ");
    for (const auto& point : chart.lines[number].points) {
      has_point = has_point || (point && point->value);
      if (point && !point->value && reason.empty()) reason = point->reason;
    }
  }
  Html body;
  if (has_point) {
    body = Html::format(
        "<p class=legend>{}</p><svg class=chart role=img aria-label='{}' viewBox='0 0 {} {}'>{}</svg>"
        "<details><summary class=facts>Figures</summary>{}</details>",
        legend, chart.title, trend_box_width, trend_box_height, trend_marks(chart), html_of(figures_table(chart)));
  }
  if (!reason.empty()) body += Html::format("<p class=facts>Not measured: {}.</p>", reason);
  if (body.empty()) return body;
  return Html::format("<figure><figcaption><h3>{}</h3><p class=quiet>{}</p></figcaption>{}</figure>", chart.title,
                      chart.caption, body);
}

}  // namespace

Html trend_marks(const TrendChart& chart) {
  const Scale scale = scale_of(chart);
  Html marks = axes_svg(chart, scale);
  for (std::size_t number = 0; number < chart.lines.size(); ++number) marks += line_svg(chart, scale, number);
  return marks;
}

Html html_of(const exhibits::TrendCharts& charts) {
  Html html;
  for (const TrendChart& chart : charts.charts) html += trend_chart_html(chart);
  return Html::format("<div class=charts>{}</div>", html);
}

}  // namespace evenhand
