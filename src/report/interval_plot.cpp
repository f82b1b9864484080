#include "report/interval_plot.hpp"

#include <utility>

#include "report/examples_html.hpp"
#include "report/layout.hpp"
#include "report/markers.hpp"
#include "report/page.hpp"

namespace evenhand {
namespace {

using exhibits::Axis;
using exhibits::IntervalPlot;

constexpr int axis_steps = 4;

Html interval_marks(const Axis& axis, const IntervalPlot::Line& line) {
  const auto x = [&](double value) { return fmt::format("{:.2f}%", 100 * axis.position(value)); };
  Html svg;
  for (int tick = 0; tick <= axis_steps; ++tick)
    svg += Html::format("<line class=grid x1={0}% x2={0}% y2='100%'/>", 100 * tick / axis_steps);
  if (axis.neutral) svg += Html::format("<line class=neutral x1='{0}' x2='{0}' y2='100%'/>", x(*axis.neutral));
  const Metric& metric = line.metric;
  if (metric.low && metric.high)
    svg += Html::format("<line class=interval x1='{}' x2='{}' y1='50%' y2='50%'/>", x(*metric.low), x(*metric.high));
  if (metric.value) svg += marker_svg(line.series, x(*metric.value), "50%", 5);
  return svg;
}

Html plot_line_html(const IntervalPlot& plot, const std::string& label, const IntervalPlot::Line& line) {
  const std::string& series = plot.series_names.at(line.series);
  const Html cells = Html::format(
      "<span class=label>{}</span>{}<svg aria-hidden=true>{}</svg><span class=figure>{}</span><span "
      "class=aside>{}</span>",
      label, plot.has_legend ? series_cell_html(series, line.series) : Html(), interval_marks(plot.axis, line),
      figure_text(line.metric), aside_text(line.metric));
  Html behind;
  if (!line.detail.empty()) behind += Html::format("<p>{} {}</p>", chip_html(series, line.series), line.detail);
  if (line.examples) behind += html_of(*line.examples);
  if (behind.empty())
    return Html::format("<div class='line c{}' title='{}'>{}</div>", colour_of(line.series), series, cells);
  // A browser opens whatever is folded around the target of a link, so the id is on the folded part.
  behind = line.anchor.empty() ? Html::format("<div class=behind>{}</div>", behind)
                               : Html::format("<div class=behind id='{}'>{}</div>", line.anchor, behind);
  return Html::format("<details class=row><summary class='line c{}' title='{}'>{}</summary>{}</details>",
                      colour_of(line.series), series, cells, behind);
}

}  // namespace

Html series_cell_html(std::string_view name, std::size_t series) {
  return Html::format("<span class=series>{}</span>", chip_html(name, series));
}

std::vector<double> ticks_of(const Axis& axis) {
  std::vector<double> ticks;
  for (int tick = 0; tick <= axis_steps; ++tick) ticks.push_back(axis.low + (axis.high - axis.low) * tick / axis_steps);
  return ticks;
}

Html html_of(const IntervalPlot& plot) {
  Html ticks;
  for (const double tick : ticks_of(plot.axis)) ticks += Html::format("<span><i>{:g}</i></span>", tick);
  Html body;
  for (const IntervalPlot::Row& row : plot.rows) {
    Html lines;
    std::string label = row.label;
    for (const IntervalPlot::Line& line : row.lines) lines += plot_line_html(plot, std::exchange(label, ""), line);
    body += Html::format("<div class=slice>{}</div>", lines);
  }
  for (const std::string& footnote : plot.footnotes) body += Html::format("<p class=judge>{}</p>", footnote);
  return Html::format(
      "<figure class='{}'>{}<div class=line aria-hidden=true><span class=label></span>{}<div "
      "class=axis>{}</div></div>{}</figure>",
      plot.has_legend ? "named" : "", caption_html(plot.title, plot.caption, {}),
      plot.has_legend ? Html::format("<span class=series></span>") : Html(), ticks, body);
}

}  // namespace evenhand
