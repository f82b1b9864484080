#include "report/interval_plot.hpp"

#include <utility>

#include "report/examples_html.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"

namespace evenhand {
namespace {

using exhibits::Axis;
using exhibits::IntervalPlot;

constexpr int axis_steps = 4;

double tick_value(const Axis& axis, int tick) { return axis.low + (axis.high - axis.low) * tick / axis_steps; }

Html interval_svg(const Axis& axis, const Metric& metric) {
  const auto x = [&](double value) { return 100 * axis.position(value); };
  Html svg;
  for (int tick = 0; tick <= axis_steps; ++tick)
    svg += Html::format("<line class=grid x1='{0:.2f}%' x2='{0:.2f}%' y1='0' y2='100%'/>", x(tick_value(axis, tick)));
  if (axis.neutral)
    svg += Html::format("<line class=neutral x1='{0:.2f}%' x2='{0:.2f}%' y1='0' y2='100%'/>", x(*axis.neutral));
  if (metric.low) {
    svg += Html::format("<line class=interval x1='{:.2f}%' x2='{:.2f}%' y1='50%' y2='50%'/>", x(*metric.low),
                        x(*metric.high));
  }
  if (metric.value) svg += Html::format("<circle cx='{:.2f}%' cy='50%' r='5'/>", x(*metric.value));
  return Html::format("<svg aria-hidden=true>{}</svg>", svg);
}

Html plot_line_html(const IntervalPlot& plot, const std::string& label, const IntervalPlot::Line& line) {
  const std::string& series = plot.series_names.at(line.series);
  const Html cells =
      Html::format("<span class=label>{}</span>{}<span class=figure>{}</span><span class=aside>{}</span>", label,
                   interval_svg(plot.axis, line.metric), figure_text(line.metric), aside_text(line.metric));
  Html behind;
  if (!line.detail.empty()) behind += Html::format("<p>{}, {}</p>", chip_html(series, line.series), line.detail);
  if (line.examples) behind += html_of(*line.examples);
  if (behind.empty())
    return Html::format("<div class='line c{}' title='{}'>{}</div>", colour_of(line.series), series, cells);
  return Html::format("<details><summary class='line c{}' title='{}'>{}</summary><div class=behind>{}</div></details>",
                      colour_of(line.series), series, cells, behind);
}

}  // namespace

Html html_of(const IntervalPlot& plot) {
  Html legend;
  for (std::size_t series = 0; plot.has_legend && series < plot.series_names.size(); ++series)
    legend += chip_html(plot.series_names[series], series) + Html(" ");
  Html ticks;
  for (int tick = 0; tick <= axis_steps; ++tick)
    ticks += Html::format("<span><i>{:g}</i></span>", tick_value(plot.axis, tick));
  Html body;
  for (const IntervalPlot::Row& row : plot.rows) {
    Html lines;
    std::string label = row.label;
    for (const IntervalPlot::Line& line : row.lines) lines += plot_line_html(plot, std::exchange(label, ""), line);
    body += Html::format("<div class=slice>{}</div>", lines);
  }
  for (const std::string& footnote : plot.footnotes) body += Html::format("<p class=judge>{}</p>", footnote);
  return Html::format(
      "<figure>{}<div class=line aria-hidden=true><span class=label></span><div class=axis>{}</div></div>{}</figure>",
      caption_html(plot.title, plot.caption, legend), ticks, body);
}

}  // namespace evenhand
