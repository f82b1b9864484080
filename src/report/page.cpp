#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/escape.hpp"

namespace evenhand {
namespace {

// As many as report.css defines.
constexpr std::size_t colours = 6;
constexpr int axis_steps = 4;

double tick_value(const Axis& axis, int tick) { return axis.low + (axis.high - axis.low) * tick / axis_steps; }

std::string strip(const Axis& axis, const Metric& metric) {
  const auto x = [&](double value) { return fmt::format("{:.2f}%", 100 * axis.position(value)); };
  std::string svg = "<svg aria-hidden=true>";
  const auto rule = [&](double value, std::string_view style) {
    svg += fmt::format("<line class={} x1='{}' x2='{}' y1='0' y2='100%'/>", style, x(value), x(value));
  };
  for (int tick = 0; tick <= axis_steps; ++tick) rule(tick_value(axis, tick), "grid");
  if (axis.neutral) rule(*axis.neutral, "neutral");
  if (metric.low)
    svg += fmt::format("<line class=interval x1='{}' x2='{}' y1='50%' y2='50%'/>", x(*metric.low), x(*metric.high));
  if (metric.value) svg += fmt::format("<circle cx='{}' cy='50%' r='5'/>", x(*metric.value));
  return svg + "</svg>";
}

std::string line_html(const Axis& axis, const std::string& label, const IntervalLine& line) {
  const std::string cells = fmt::format(
      "class='line {}' title='{}'><span class=label>{}</span>{}<span class=figure>{}</span><span class=aside>{}</span>",
      colour_class(line.series), xml_text(line.series_name), xml_text(label), strip(axis, *line.metric),
      figure_text(*line.metric), xml_text(line.aside));
  if (line.behind_html.empty()) return "<div " + cells + "</div>";
  return fmt::format("<details><summary {}</summary><div class=behind>{}</div></details>", cells, line.behind_html);
}

}  // namespace

std::string page_html(std::string_view title, const std::string& body_html) {
  return fill(asset("report/page.html"),
              {{"title", xml_text(title)}, {"style", std::string(asset("report/report.css"))}, {"body", body_html}});
}

std::string colour_class(std::size_t index) { return fmt::format("c{}", index % colours); }

std::string chip_html(std::string_view name, std::size_t index) {
  return fmt::format("<span class='chip {}'>{}</span>", colour_class(index), xml_text(shorten(name, 80)));
}

std::string finding_html(const Finding& finding, const std::string& source_html) {
  constexpr std::array<std::string_view, 5> levels = {"Problem", "Caution", "Inconclusive", "Note", "Clear"};
  const std::string_view level = levels.at(static_cast<std::size_t>(finding.level));
  std::string replies;
  for (const std::string& reply : finding.replies) replies += fmt::format("<br><q>{}</q>", xml_text(reply));
  return fmt::format("<li><span class='level {}'>{}</span><p>{} <span class=source>{}</span>{}</p></li>", lower(level),
                     level, xml_text(finding.text), source_html, replies);
}

std::string table_html(const std::vector<std::vector<std::string>>& rows) {
  std::string html = "<div class=scroll tabindex=0><table>";
  for (const auto& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row)
      html += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", xml_text(cell));
    html += "</tr>";
  }
  return html + "</table></div>";
}

Axis Axis::around(const std::vector<const Metric*>& metrics, std::optional<double> neutral) {
  Axis axis{.neutral = neutral};
  std::vector<double> points;
  if (neutral) points.push_back(*neutral);
  for (const Metric* metric : metrics) {
    if (metric == nullptr || !metric->value) continue;
    points.insert(points.end(),
                  {*metric->value, metric->low.value_or(*metric->value), metric->high.value_or(*metric->value)});
  }
  if (points.empty()) return axis;
  const auto [least, most] = std::ranges::minmax(points);
  const double step = std::pow(10, std::floor(std::log10(std::max({-least, most, 1.0}))));
  axis.low = least >= 0 && neutral != 0 ? 0 : std::min(-1.0, std::floor(least / step) * step);
  axis.high = std::max(1.0, std::ceil(most / step) * step);
  if (neutral == 0) axis.low = -(axis.high = std::max(axis.high, -axis.low));
  if (neutral == 1) axis.high = std::max(axis.high, 2.0);
  return axis;
}

double Axis::position(double value) const { return std::clamp((value - low) / (high - low), 0.0, 1.0); }

std::string interval_plot_html(const IntervalPlot& plot) {
  std::string ticks;
  for (int tick = 0; tick <= axis_steps; ++tick)
    ticks += fmt::format("<span><i>{:g}</i></span>", tick_value(plot.axis, tick));
  std::string rows;
  for (const IntervalRow& row : plot.rows) {
    rows += "<div class=slice>";
    std::string label = row.label;
    for (const IntervalLine& line : row.lines) rows += line_html(plot.axis, std::exchange(label, ""), line);
    rows += "</div>";
  }
  return fmt::format(
      "<figure><figcaption><h3>{}</h3><p class=quiet>{}</p><p>{}</p></figcaption>"
      "<div class=line aria-hidden=true><span class=label></span><div class=axis>{}</div></div>{}{}</figure>",
      xml_text(plot.title), xml_text(plot.caption), plot.legend_html, ticks, rows, plot.footer_html);
}

}  // namespace evenhand
