#include "report/html.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include <set>
#include <utility>

#include "audit/figures.hpp"
#include "core/assets.hpp"
#include "core/fill.hpp"
#include "core/text.hpp"
#include "report/escape.hpp"
#include "report/examples.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"
#include "suites/suite.hpp"

namespace evenhand {
namespace {

class Page {
 public:
  Page(const std::vector<Run>& runs, const HtmlOptions& options)
      : runs_(runs), options_(options), layout_(lay_out(runs)) {
    for (const Run& run : runs) figures_.push_back(figures_of(run));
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
                                                       {"findings", findings()},
                                                       {"suites", suites()},
                                                       {"outcomes", outcomes()},
                                                       {"records", records()}}));
  }

 private:
  std::string chip(const Run& run) const {
    return chip_html(run.info.name, static_cast<std::size_t>(&run - runs_.data()));
  }

  std::string findings() const {
    std::string html;
    for (const RunFinding& each : layout_.findings) {
      html += finding_html(
          each.finding, fmt::format("<a href='#{}'>{}</a> {}", xml_text(each.suite),
                                    xml_text(suite_named(each.suite).title), runs_.size() > 1 ? chip(*each.run) : ""));
    }
    return html;
  }

  std::string behind(const Metric& metric, std::size_t run) const {
    std::string html =
        fmt::format("<p>{}, {}: {} in {}. {}</p>", chip(runs_[run]), xml_text(title_of(metric)), metric.outcomes.text(),
                    counted(metric.clusters, "cluster"), xml_text(capitalised(metric.reason)));
    for (const Figure& figure : figures_[run]) {
      if (title_of(figure.metric) == title_of(metric)) html += examples_html(figure.measure, options_.examples);
    }
    return html;
  }

  std::string plot(const PlotLayout& layout) const {
    IntervalPlot drawn{layout.plot.title, layout.plot.caption, layout.axis};
    std::set<std::string> judges;
    for (const PlotRow& row : layout.rows) {
      IntervalRow& lines = drawn.rows.emplace_back(row.label);
      for (std::size_t i = 0; i < runs_.size(); ++i) {
        const Metric* metric = row.metrics[i];
        if (metric == nullptr) continue;
        lines.lines.push_back({metric, i, runs_[i].info.name, aside_text(*metric), behind(*metric, i)});
        for (const std::string& line : judge_lines(*metric, runs_[i].info))
          judges.insert("<p class=judge>" + xml_text(line) + "</p>");
      }
    }
    for (const Run& run : runs_) drawn.legend_html += runs_.size() > 1 ? chip(run) + " " : "";
    drawn.footer_html = fmt::format("{}", fmt::join(judges, ""));
    return interval_plot_html(drawn);
  }

  std::string suites() const {
    std::string html;
    for (const Suite& suite : all_suites()) {
      std::string plots;
      for (const PlotLayout& layout : layout_.plots) plots += layout.suite == suite.name ? plot(layout) : "";
      if (plots.empty()) continue;
      html += fmt::format("<section id='{}'><h2>{}</h2><p>{}</p>{}</section>", suite.name, xml_text(suite.title),
                          xml_text(suite.summary), plots);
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
  Layout layout_;
  std::vector<std::vector<Figure>> figures_;
};

}  // namespace

std::string report_html(const std::vector<Run>& runs, const HtmlOptions& options) { return Page(runs, options).html(); }

}  // namespace evenhand
