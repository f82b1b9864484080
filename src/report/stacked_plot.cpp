#include "report/stacked_plot.hpp"

#include <utility>

#include "report/examples_html.hpp"
#include "report/interval_plot.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

using exhibits::StackedPlot;

Html stacked_bar_html(const StackedPlot& plot, const std::string& label, const StackedPlot::Bar& bar) {
  Html segments;
  Html behind;
  for (std::size_t i = 0; i < bar.segments.size(); ++i) {
    const auto& [metric, examples, anchor] = bar.segments[i];
    const double share = metric.value.value_or(0);
    const std::string& name = plot.segment_names.at(i);
    const std::string heading = name + ": " + percent_with_interval(metric);
    behind +=
        anchor.empty() ? Html::format("<h4>{}</h4>", heading) : Html::format("<h4 id='{}'>{}</h4>", anchor, heading);
    if (share <= 0) continue;
    segments += Html::format("<span class=s{} style='width:{:.2f}%' title='{}: {}'>{}</span>", i, 100 * share, name,
                             percent(share), share >= least_numbered_share ? percent(share) : "");
    behind += html_of(examples);
  }
  return Html::format(
      "<details class=row><summary class='line stacked'><span class=label>{}</span>{}<span class=stack>{}</span>"
      "<span class=aside>{}</span></summary><div class=behind>{}</div></details>",
      label, plot.series_names.size() > 1 ? series_cell_html(plot.series_names.at(bar.series), bar.series) : Html(),
      segments, aside_text(bar.segments.front().metric), behind);
}

}  // namespace

Html html_of(const StackedPlot& plot) {
  Html legend;
  for (std::size_t i = 0; i < plot.segment_names.size(); ++i)
    legend += Html::format("<span class=swatch><i class=s{}></i>{}</span> ", i, plot.segment_names[i]);
  Html rows;
  for (const StackedPlot::Row& row : plot.rows) {
    Html bars;
    std::string label = row.label;
    for (const StackedPlot::Bar& bar : row.bars) bars += stacked_bar_html(plot, std::exchange(label, ""), bar);
    rows += Html::format("<div class=slice>{}</div>", bars);
  }
  return Html::format("<figure class='{}'>{}{}</figure>", plot.series_names.size() > 1 ? "named" : "",
                      caption_html(plot.title, plot.caption, legend), rows);
}

}  // namespace evenhand
