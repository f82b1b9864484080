#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "report/escape.hpp"
#include "report/page.hpp"

namespace evenhand {
namespace {

// In the units of each drawing's view box.
constexpr double chart_left = 46;
constexpr double chart_width = 424;
constexpr double chart_top = 8;
constexpr double chart_height = 180;
constexpr double map_size = 300;
constexpr double map_margin = 24;
constexpr double largest_radius = 20;
constexpr std::size_t labels_a_map = 4;
// With more steps than this, they are numbered and not named.
constexpr std::size_t named_steps = 5;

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
    for (const Metric* point : line.points) {
      if (point == nullptr || !point->value) continue;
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

double step_x(const TrendChart& chart, double step) {
  return chart_left + chart_width * (step + 0.5) / static_cast<double>(chart.steps.size());
}

std::string axes_svg(const TrendChart& chart, const Scale& scale) {
  std::string svg;
  const auto rule = [&](double value, std::string_view style) {
    svg += fmt::format("<line class={0} x1='{1}' x2='{2}' y1='{3:.1f}' y2='{3:.1f}'/>", style, chart_left,
                       chart_left + chart_width, scale.y(value));
  };
  for (long tick = std::lround(scale.low / scale.step); tick <= std::lround(scale.high / scale.step); ++tick) {
    const double value = static_cast<double>(tick) * scale.step;
    rule(value, "grid");
    svg +=
        fmt::format("<text x='{}' y='{:.1f}' text-anchor=end>{:g}</text>", chart_left - 6, scale.y(value) + 4, value);
  }
  if (chart.neutral) rule(*chart.neutral, "neutral");
  const std::size_t count = chart.steps.size();
  for (std::size_t i = 0; i < count; ++i) {
    // The end of a model's name is what tells it from the next.
    const std::string name = chart.steps[i].substr(chart.steps[i].rfind('/') + 1);
    svg += fmt::format("<text x='{:.1f}' y='{}' text-anchor=middle>{}</text>", step_x(chart, static_cast<double>(i)),
                       chart_top + chart_height + 18,
                       count > named_steps ? std::to_string(i + 1) : xml_text(shorten(name, 68 / count)));
  }
  return svg;
}

std::string line_svg(const TrendChart& chart, const Scale& scale, std::size_t number) {
  const TrendChart::Line& line = chart.lines[number];
  // Side by side, so that one interval does not hide another.
  const double shift = 0.24 * ((static_cast<double>(number) + 0.5) / static_cast<double>(chart.lines.size()) - 0.5);
  std::string path;
  std::string marks;
  bool is_joined = false;
  for (std::size_t i = 0; i < line.points.size(); ++i) {
    const Metric* point = line.points[i];
    const bool has_value = point != nullptr && point->value;
    if (has_value) {
      const double x = step_x(chart, static_cast<double>(i) + shift);
      path += fmt::format("{}{:.1f} {:.1f}", is_joined ? 'L' : 'M', x, scale.y(*point->value));
      if (point->low) {
        marks += fmt::format("<line class=interval x1='{0:.1f}' x2='{0:.1f}' y1='{1:.1f}' y2='{2:.1f}'/>", x,
                             scale.y(*point->low), scale.y(*point->high));
      }
      marks += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='4'><title>{}, {}: {}</title></circle>", x,
                           scale.y(*point->value), xml_text(chart.steps[i]), xml_text(line.name), figure_text(*point));
    }
    is_joined = has_value;
  }
  return fmt::format("<g class={}><path class=trend d='{}'/>{}</g>", colour_class(number), path, marks);
}

// Where all the maps' bubbles lie, and the largest one's size.
struct Extent {
  double left = HUGE_VAL;
  double right = -HUGE_VAL;
  double top = HUGE_VAL;
  double bottom = -HUGE_VAL;
  double size = 0;

  void add(const Bubble& bubble) {
    left = std::min(left, bubble.x);
    right = std::max(right, bubble.x);
    top = std::min(top, bubble.y);
    bottom = std::max(bottom, bubble.y);
    size = std::max(size, bubble.size);
  }

  static double along(double value, double from, double to) {
    return map_margin + (map_size - 2 * map_margin) * (to > from ? (value - from) / (to - from) : 0.5);
  }
};

std::string map_html(BubbleMap map, const Extent& extent) {
  std::ranges::stable_sort(map.bubbles, std::greater{}, &Bubble::size);
  std::string circles;
  std::string labels;
  std::vector<std::pair<double, double>> labelled;
  for (const Bubble& bubble : map.bubbles) {
    if (bubble.size == 0) continue;
    const double x = Extent::along(bubble.x, extent.left, extent.right);
    const double y = Extent::along(bubble.y, extent.top, extent.bottom);
    const double radius = largest_radius * std::sqrt(bubble.size / extent.size);
    circles += fmt::format("<circle{} cx='{:.1f}' cy='{:.1f}' r='{:.1f}'><title>{}</title></circle>",
                           bubble.stands_out ? " class=out" : "", x, y, radius, xml_text(bubble.detail));
    const std::pair place(std::clamp(x, 36.0, map_size - 36), std::max(12.0, y - radius - 3));
    const auto is_in_the_way = [&](const std::pair<double, double>& other) {
      return std::abs(other.first - place.first) < 70 && std::abs(other.second - place.second) < 14;
    };
    if (!bubble.stands_out || labelled.size() == labels_a_map || std::ranges::any_of(labelled, is_in_the_way)) continue;
    labelled.push_back(place);
    labels += fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor=middle>{}</text>", place.first, place.second,
                          xml_text(bubble.label));
  }
  return fmt::format(
      "<div class={0}><p>{1}</p><svg class=map role=img aria-label='{2}' viewBox='0 0 {3} {3}'>{4}{5}</svg></div>",
      colour_class(map.series), chip_html(map.title, map.series), xml_text(map.title), map_size, circles, labels);
}

}  // namespace

std::string trend_chart_html(const TrendChart& chart) {
  const Scale scale = scale_of(chart);
  std::vector<std::vector<std::string>> table(chart.steps.size() + 1, {"Model"});
  for (std::size_t i = 0; i < chart.steps.size(); ++i) table[i + 1][0] = fmt::format("{}. {}", i + 1, chart.steps[i]);
  std::string legend;
  std::string lines;
  std::string reason;
  bool has_point = false;
  for (std::size_t number = 0; number < chart.lines.size(); ++number) {
    const TrendChart::Line& line = chart.lines[number];
    legend += chip_html(line.name, number) + " ";
    lines += line_svg(chart, scale, number);
    table[0].push_back(line.name);
    for (std::size_t i = 0; i < line.points.size(); ++i) {
      const Metric* point = line.points[i];
      table[i + 1].push_back(point != nullptr ? figure_text(*point) : "");
      has_point = has_point || (point != nullptr && point->value);
      if (point != nullptr && !point->value && reason.empty()) reason = point->reason;
    }
  }
  if (!has_point && reason.empty()) return "";
  const std::string drawing = fmt::format(
      "<p class=legend>{}</p><svg class=chart role=img aria-label='{}' viewBox='0 0 480 212'>{}{}</svg>"
      "<details><summary class=facts>Figures</summary>{}</details>",
      legend, xml_text(chart.title), axes_svg(chart, scale), lines, table_html(table));
  return fmt::format("<figure><figcaption><h3>{}</h3><p class=quiet>{}</p></figcaption>{}{}</figure>",
                     xml_text(chart.title), xml_text(chart.caption), has_point ? drawing : "",
                     reason.empty() ? "" : "<p class=facts>Not measured: " + xml_text(reason) + ".</p>");
}

std::string bubble_maps_html(const std::vector<BubbleRow>& rows) {
  Extent extent;
  for (const BubbleRow& row : rows) {
    for (const BubbleMap& map : row.maps) {
      for (const Bubble& bubble : map.bubbles) extent.add(bubble);
    }
  }
  std::string html;
  for (const BubbleRow& row : rows) {
    html += "<figure><figcaption><h3>" + xml_text(row.title) + "</h3></figcaption><div class=maps>";
    for (const BubbleMap& map : row.maps) html += map_html(map, extent);
    html += "</div></figure>";
  }
  return html;
}

}  // namespace evenhand
