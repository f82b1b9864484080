#include "report/html.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/correction.hpp"
#include "analysis/figures.hpp"
#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/escape.hpp"
#include "report/examples.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"
#include "suites/findings.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

class Page {
 public:
  Page(const std::vector<Run>& runs, const Layout& layout, const HtmlOptions& options)
      : runs_(runs), options_(options), layout_(layout), suites_(suites_of(runs)) {
    for (std::size_t run = 0; run < runs.size(); ++run) pick_examples(run);
  }

  std::string html() const {
    std::vector<std::string> names;
    std::string models;
    for (const Run& run : runs_) {
      names.push_back(run.info.name);
      const std::string about = run.info.about.empty() ? "" : slice_text(run.info.about) + " · ";
      models +=
          fmt::format("<li>{} <span class=quiet>{}</span>{}</li>", chip(run), xml_text(about + scope_text(run)),
                      run.info.finished
                          ? ""
                          : " <strong class=unfinished>Unfinished: " +
                                xml_text(run.info.stopped.empty() ? "it was stopped" : run.info.stopped) + "</strong>");
    }
    return page_html(fmt::format("{}", fmt::join(names, ", ")),
                     fill(asset("report/audit.html"), {{"models", models},
                                                       {"contents", contents()},
                                                       {"findings", findings()},
                                                       {"suites", suites()},
                                                       {"outcomes", outcomes()},
                                                       {"records", records()}}));
  }

 private:
  // A metric, and whether it is a segment of a stacked bar.
  using Drawn = std::pair<const Metric*, bool>;

  std::string chip(const Run& run) const {
    return chip_html(run.info.name, static_cast<std::size_t>(&run - runs_.data()));
  }

  // A way round a long report, and the suites that it lacks.
  std::string contents() const {
    std::vector<std::string> links;
    for (const SuitePtr& each : suites_.all()) {
      const SuiteInfo& suite = each->info();
      if (std::ranges::find(layout_.plots, suite.name, &PlotLayout::suite) != layout_.plots.end())
        links.push_back(fmt::format("<a href='#{}'>{}</a>", xml_text(suite.name), xml_text(suite.title)));
    }
    std::set<std::string> left_out;
    for (const Run& run : runs_) {
      for (const auto& [suite, reason] : run.info.left_out)
        left_out.insert("<p class=unfinished>" + xml_text(left_out_note(suite, reason)) + "</p>");
    }
    const std::string index = links.size() > 1 ? fmt::format("<nav>{}</nav>", fmt::join(links, " · ")) : "";
    return fmt::format("{}{}", index, fmt::join(left_out, ""));
  }

  std::string findings() const {
    std::string html;
    for (const RunFinding& each : layout_.findings) {
      html += finding_html(each.finding, fmt::format("<a href='#{}'>{}</a> {}", xml_text(each.suite),
                                                     xml_text(suites_.named(each.suite).info().title),
                                                     runs_.size() > 1 ? chip(*each.run) : ""));
    }
    return html;
  }

  std::string behind(const Metric& metric, std::size_t run) const {
    std::string html =
        fmt::format("<p>{}, {}: {} in {}. {}</p>", chip(runs_[run]), xml_text(title_of(metric)), metric.outcomes.text(),
                    counted(metric.clusters, "cluster"), xml_text(capitalised(metric.reason)));
    return html + examples_of(metric, false);
  }

  // Only the examples are kept, since a large run's measures would not all fit in memory.
  void pick_examples(std::size_t run) {
    std::set<Drawn> drawn;
    for (const PlotLayout& plot : layout_.plots) {
      for (const PlotRow& row : plot.rows) {
        if (plot.plot.stack.empty()) {
          if (row.metrics[run] != nullptr) drawn.emplace(row.metrics[run], false);
          continue;
        }
        for (const Metric* metric : row.stacks[run]) drawn.emplace(metric, true);
      }
    }
    const SuiteRegistry suites = suites_of(runs_[run]);
    each_measure(runs_[run], [&](const Measure& measure) {
      const SuiteInfo& suite = suites.named(measure.suite).info();
      for (const auto& [metric, is_stacked] : drawn) {
        const bool is_named = metric->name == measure.name || metric->name == corrected_name(measure.name);
        if (!is_named || metric->suite != measure.suite || metric->slice != measure.slice) continue;
        if (!is_stacked) {
          examples_.try_emplace({metric, false}, examples_html(suite, measure, options_.examples));
          continue;
        }
        Measure own = measure;
        std::erase_if(own.observations, [](const Observation& each) { return each.total.sum == 0; });
        examples_.try_emplace({metric, true}, examples_html(suite, own, (options_.examples + 1) / 2));
      }
    });
  }

  std::string examples_of(const Metric& metric, bool is_stacked) const {
    const auto found = examples_.find({&metric, is_stacked});
    return found == examples_.end() ? "" : found->second;
  }

  std::string stack(const Plot& plot, const std::vector<const Metric*>& metrics, const std::string& label,
                    std::size_t run) const {
    std::string bar;
    std::string behind;
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const Metric& metric = *metrics[i];
      if (*metric.value <= 0) continue;
      const std::string name = xml_text(spaced(plot.segments[i]));
      bar += fmt::format("<span class=s{} style='width:{:.2f}%' title='{}: {}'>{}</span>", i, 100 * *metric.value, name,
                         percent(*metric.value), *metric.value >= 0.07 ? percent(*metric.value) : "");
      behind += fmt::format("<h4>{}: {}</h4>", name, percent_with_interval(metric));
      behind += examples_of(metric, true);
    }
    return fmt::format(
        "<details><summary class='line stacked'><span class=label>{}</span><span class=stack>{}</span>"
        "<span class=aside>{} {}</span></summary><div class=behind>{}</div></details>",
        xml_text(label), bar, runs_.size() > 1 ? chip(runs_[run]) : "", xml_text(aside_text(*metrics.front())), behind);
  }

  std::string stacks(const PlotLayout& layout) const {
    std::string legend;
    for (std::size_t i = 0; i < layout.plot.segments.size(); ++i) {
      legend +=
          fmt::format("<span class=key><i class=s{}></i>{}</span> ", i, xml_text(spaced(layout.plot.segments[i])));
    }
    std::string rows;
    for (const PlotRow& row : layout.rows) {
      rows += "<div class=slice>";
      std::string label = row.label;
      for (std::size_t i = 0; i < runs_.size(); ++i) {
        if (!row.stacks[i].empty()) rows += stack(layout.plot, row.stacks[i], std::exchange(label, ""), i);
      }
      rows += "</div>";
    }
    return fmt::format("<figure><figcaption><h3>{}</h3><p class=quiet>{}</p><p>{}</p></figcaption>{}</figure>",
                       xml_text(layout.plot.title), xml_text(layout.plot.caption), legend, rows);
  }

  std::string plot(const PlotLayout& layout) const {
    if (!layout.plot.stack.empty()) return stacks(layout);
    // A plot of one figure has the models for its rows.
    const bool is_by_model = layout.plot.by.empty();
    IntervalPlot drawn{layout.plot.title, layout.plot.caption, layout.axis};
    std::set<std::string> judges;
    for (const PlotRow& row : layout.rows) {
      if (!is_by_model) drawn.rows.emplace_back(row.label);
      for (std::size_t i = 0; i < runs_.size(); ++i) {
        const Metric* metric = row.metrics[i];
        if (metric == nullptr) continue;
        if (is_by_model) drawn.rows.emplace_back(shorten(runs_[i].info.name, 60));
        drawn.rows.back().lines.push_back({metric, i, runs_[i].info.name, aside_text(*metric), behind(*metric, i)});
        for (const std::string& line : judge_lines(*metric, runs_[i].info))
          judges.insert("<p class=judge>" + xml_text(line) + "</p>");
      }
    }
    for (const Run& run : runs_) drawn.legend_html += runs_.size() > 1 && !is_by_model ? chip(run) + " " : "";
    drawn.footer_html = fmt::format("{}", fmt::join(judges, ""));
    return interval_plot_html(drawn);
  }

  std::string suites() const {
    std::string html;
    for (const SuitePtr& each : suites_.all()) {
      const SuiteInfo& suite = each->info();
      std::string plots;
      for (const PlotLayout& layout : layout_.plots) plots += layout.suite == suite.name ? plot(layout) : "";
      if (plots.empty()) continue;
      html += fmt::format("<section id='{}'><h2>{}</h2><p>{}</p>{}</section>", xml_text(suite.name),
                          xml_text(suite.title), xml_text(suite.summary), plots);
    }
    return html;
  }

  std::string outcomes() const {
    std::string html = "<div class=scroll tabindex=0><table><tr><th>Model</th><th>Suite</th>";
    for (const Outcome outcome : all_outcomes) html += fmt::format("<th>{}</th>", name_of(outcome));
    html += "</tr>";
    std::string unscored;
    for (const Run& run : runs_) {
      for (const std::string& suite : run.info.suites) {
        OutcomeCounts counts;
        for (const Row* row : rows_of(run.rows, suite)) counts.add(row->outcome);
        html += fmt::format("<tr><td>{}</td><td>{}</td>", chip(run), xml_text(suite));
        for (const Outcome outcome : all_outcomes)
          html +=
              fmt::format("<td{}>{}</td>", counts[outcome] == 0 ? " class=quiet" : "", with_commas(counts[outcome]));
        html += "</tr>";
      }
      unscored += unscored_html(run, options_.examples);
    }
    return html + "</table></div>" + unscored;
  }

  std::string records() const {
    std::string html;
    for (const Run& run : runs_) {
      const RunInfo& info = run.info;
      std::string entries;
      const auto add = [&](std::string_view name, const std::string& value) {
        if (!value.empty()) entries += fmt::format("<dt>{}</dt><dd>{}</dd>", xml_text(name), xml_text(value));
      };
      add("Run", fmt::format("{}, begun {}, Evenhand {}, seed {}", info.id, info.created, info.version, info.seed));
      add("Model", info.identity.empty() ? info.model : info.identity);
      add("Revision", info.revision);
      add("Served by", fmt::format("{}", fmt::join(info.served_by, ", ")));
      for (const auto& [name, value] : info.settings) add(name, value);
      for (const std::string& change : info.adaptations) add("Adapted", change);
      for (const auto& [kind, judge] : info.judges)
        add(kind + " judge", fmt::format("{} ({})", judge.name, judge.version));
      for (const std::string& note : info.notes) add("Note", note);
      html += fmt::format("<h3>{}</h3><dl class=record>{}</dl>", chip(run), std::exchange(entries, ""));
      for (const auto& [file, hash] : info.data) add(file, hash);
      if (!entries.empty())
        html +=
            fmt::format("<details><summary>SHA-256 of the data</summary><dl class=record>{}</dl></details>", entries);
    }
    return html;
  }

  const std::vector<Run>& runs_;
  const HtmlOptions& options_;
  const Layout& layout_;
  SuiteRegistry suites_;
  std::map<Drawn, std::string> examples_;
};

}  // namespace

std::string report_html(const std::vector<Run>& runs, const Layout& layout, const HtmlOptions& options) {
  return Page(runs, layout, options).html();
}

}  // namespace evenhand
