#include "report/plot_svg.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "report/charts.hpp"
#include "report/interval_plot.hpp"
#include "report/layout.hpp"
#include "report/markers.hpp"
#include "report/page.hpp"
#include "report/stacked_plot.hpp"
#include "report/svg_sheet.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

using exhibits::IntervalPlot;
using exhibits::StackedPlot;

constexpr double plotted_width = 320;
// On each side of the plotted part, for the outer ticks' numbers.
constexpr double plotted_margin = 16;
constexpr std::size_t label_bytes = 90;

// Where the columns of a plot of rows begin: its labels at 0, then its models' names, its marks and its figures.
struct SvgColumns {
  double names = 0;
  double marks = 0;
  double figures = 0;
};

template <typename Plot>
SvgColumns svg_columns_of(const Plot& plot, bool names_series) {
  SvgColumns columns;
  for (const auto& row : plot.rows)
    columns.names = std::max(columns.names, SvgSheet::width_of(shorten(row.label, label_bytes)));
  double names_width = 0;
  for (const std::string& name : plot.series_names)
    names_width = std::max(names_width, SvgSheet::width_of(shorten(name, label_bytes)));
  columns.marks = columns.names + (names_series ? names_width : 0) + plotted_margin;
  columns.figures = columns.marks + plotted_width + plotted_margin;
  return columns;
}

// A rule goes over each label.
Html row_start_svg(const SvgColumns& columns, double width, std::string_view label, std::string_view series) {
  return (label.empty() ? Html() : Html::format("<line class='grid' x2='{:.1f}'/>", width)) +
         SvgSheet::text(0, shorten(label, label_bytes)) + SvgSheet::text(columns.names, shorten(series, label_bytes));
}

Html in_series_svg(std::size_t series, const Html& marks) {
  return Html::format("<g class='c{}'>{}</g>", colour_of(series), marks);
}

std::string figure_and_size(const Metric& metric) {
  return fmt::format("{}, n = {}{}", figure_text(metric), with_commas(metric.n),
                     metric.unmeasured > 0 ? fmt::format(", {} unmeasured", with_commas(metric.unmeasured)) : "");
}

Html interval_row_svg(const exhibits::Axis& axis, double left, const IntervalPlot::Line& line) {
  const auto x = [&](double value) { return left + plotted_width * axis.position(value); };
  const auto rule = [&](std::string_view style, double value) {
    return Html::format("<line class='{0}' x1='{1:.1f}' x2='{1:.1f}' y2='{2}'/>", style, x(value),
                        SvgSheet::row_height);
  };
  Html rules;
  for (const double tick : ticks_of(axis)) rules += rule("grid", tick);
  if (axis.neutral) rules += rule("neutral", *axis.neutral);
  Html marks;
  const Metric& metric = line.metric;
  if (metric.low && metric.high)
    marks += Html::format("<line class='interval' x1='{:.1f}' x2='{:.1f}' y1='10' y2='10'/>", x(*metric.low),
                          x(*metric.high));
  if (metric.value) marks += marker_svg(line.series, fmt::format("{:.1f}", x(*metric.value)), "10", 4.5);
  return rules + in_series_svg(line.series, marks);
}

Html stacked_row_svg(double left, const StackedPlot::Bar& bar) {
  Html marks;
  for (std::size_t i = 0; i < bar.segments.size(); ++i) {
    const double share = bar.segments[i].metric.value.value_or(0);
    if (share <= 0) continue;
    const double width = plotted_width * share;
    marks += Html::format("<rect class='segment s{}' x='{:.1f}' y='2' width='{:.1f}' height='16'/>", i, left, width);
    if (share >= least_numbered_share)
      marks += SvgSheet::text(left + width / 2, percent(share), fmt::format("middle small on{}", i));
    left += width;
  }
  return marks;
}

}  // namespace

std::string svg_of(const IntervalPlot& plot) {
  const SvgColumns columns = svg_columns_of(plot, plot.has_legend);
  double width = columns.figures;
  for (const IntervalPlot::Row& row : plot.rows) {
    for (const IntervalPlot::Line& line : row.lines)
      width = std::max(width, columns.figures + SvgSheet::width_of(figure_and_size(line.metric)));
  }
  SvgSheet sheet(width, plot.title, plot.caption);
  Html ticks;
  for (const double tick : ticks_of(plot.axis))
    ticks += SvgSheet::text(columns.marks + plotted_width * plot.axis.position(tick), fmt::format("{:g}", tick),
                            "middle quiet");
  sheet.add_row(ticks);
  std::set<std::string> judges;
  for (const IntervalPlot::Row& row : plot.rows) {
    std::string label = row.label;
    for (const IntervalPlot::Line& line : row.lines) {
      judges.insert(line.metric.judges.begin(), line.metric.judges.end());
      const std::string series = plot.has_legend ? plot.series_names.at(line.series) : "";
      sheet.add_row(row_start_svg(columns, width, std::exchange(label, ""), series) +
                    interval_row_svg(plot.axis, columns.marks, line) +
                    SvgSheet::text(columns.figures, figure_and_size(line.metric)));
    }
  }
  const std::string model = plot.series_names.size() == 1 ? "Model: " + plot.series_names.front() + ". " : "";
  sheet.add_prose(model + "Bars and brackets are 95% intervals.");
  if (!judges.empty()) sheet.add_prose(fmt::format("Judged by {}.", fmt::join(judges, ", ")));
  for (const std::string& footnote : plot.footnotes) sheet.add_prose(footnote);
  return sheet.file();
}

std::string svg_of(const StackedPlot& plot) {
  const SvgColumns columns = svg_columns_of(plot, true);
  const double width = columns.figures + SvgSheet::width_of("n = 1,000,000");
  SvgSheet sheet(width, plot.title, plot.caption);
  std::vector<Html> swatches;
  swatches.reserve(plot.segment_names.size());
  for (std::size_t i = 0; i < plot.segment_names.size(); ++i)
    swatches.push_back(Html::format("<rect class='segment s{}' x='-5' y='-5' width='10' height='10'/>", i));
  sheet.add_legend(swatches, plot.segment_names);
  for (const StackedPlot::Row& row : plot.rows) {
    std::string label = row.label;
    for (const StackedPlot::Bar& bar : row.bars) {
      sheet.add_row(row_start_svg(columns, width, std::exchange(label, ""), plot.series_names.at(bar.series)) +
                    stacked_row_svg(columns.marks, bar) +
                    SvgSheet::text(columns.figures, "n = " + with_commas(bar.segments.front().metric.n)));
    }
  }
  return sheet.file();
}

std::string svg_of(const exhibits::TrendChart& chart) {
  SvgSheet sheet(trend_box_width, chart.title, chart.caption);
  std::vector<Html> markers;
  std::vector<std::string> names;
  for (const auto& line : chart.lines) {
    markers.push_back(in_series_svg(names.size(), marker_svg(names.size(), "0", "0", 4)));
    names.push_back(shorten(line.name, label_bytes));
  }
  sheet.add_legend(markers, names);
  sheet.add_row(trend_marks(chart), trend_box_height);
  // The axis has room only for numbers or short names.
  std::string models;
  for (std::size_t i = 0; i < chart.models.size(); ++i) models += fmt::format("{}. {}; ", i + 1, chart.models[i]);
  sheet.add_prose("Models, from the left: " + models + "bars are 95% intervals.");
  return sheet.file();
}

std::string svg_of(const exhibits::BubbleMaps::Row& row, const std::vector<Html>& marks) {
  constexpr double step = map_size + 12;
  SvgSheet sheet(step * static_cast<double>(row.maps.size()), row.title, "");
  Html titles;
  Html maps;
  for (std::size_t i = 0; i < row.maps.size(); ++i) {
    const double x = step * static_cast<double>(i);
    titles += SvgSheet::text(x, shorten(row.maps[i].title, 44));
    maps += Html::format(
        "<g class='map c{0}' transform='translate({1} 0)'><rect class='frame' width='{2}' height='{2}'/>{3}</g>",
        colour_of(row.maps[i].series), x, map_size, marks.at(i));
  }
  sheet.add_row(titles);
  sheet.add_row(maps, map_size);
  return sheet.file();
}

}  // namespace evenhand
