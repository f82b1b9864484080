#include "report/html.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/correction.hpp"
#include "analysis/figures.hpp"
#include "base/fill.hpp"
#include "base/text.hpp"
#include "report/document_html.hpp"
#include "report/examples.hpp"
#include "report/examples_html.hpp"
#include "report/interval_plot.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"
#include "suites/counted.hpp"
#include "suites/findings.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

exhibits::Record record_of(const RunInfo& info) {
  exhibits::Record record;
  record.add("Run", fmt::format("{}, begun {}, Evenhand {}, seed {}", info.id, info.created, info.version, info.seed));
  record.add("Model", info.identity.empty() ? info.model : info.identity);
  record.add("Revision", info.revision);
  record.add("Served by", fmt::format("{}", fmt::join(info.served_by, ", ")));
  for (const auto& [name, value] : info.settings) record.add(name, value);
  for (const std::string& change : info.adaptations) record.add("Adapted", change);
  for (const auto& [kind, judge] : info.judges)
    record.add(kind + " judge", fmt::format("{} ({})", judge.name, judge.version));
  for (const std::string& note : info.notes) record.add("Note", note);
  return record;
}

class AuditPage {
 public:
  AuditPage(const std::vector<Run>& runs, const Layout& layout, const HtmlOptions& options)
      : runs_(runs), options_(options), layout_(layout), suites_(suites_of(runs)) {
    for (std::size_t run = 0; run < runs.size(); ++run) keep_examples(run);
  }

  std::string html() const {
    std::vector<std::string> names;
    names.reserve(runs_.size());
    for (const Run& run : runs_) names.push_back(run.info.name);
    return page_html(fmt::format("{}", fmt::join(names, ", ")),
                     Html::from_template("audit.html", {{"models", models()},
                                                        {"contents", contents() + left_out()},
                                                        {"findings", findings()},
                                                        {"suites", suites()},
                                                        {"outcomes", outcomes()},
                                                        {"records", records()}}));
  }

 private:
  // A metric, and whether it is a segment of a stacked bar.
  using Drawn = std::pair<const Metric*, bool>;

  Html chip(const Run& run) const { return chip_html(run.info.name, static_cast<std::size_t>(&run - runs_.data())); }
  Html chip_if_several(const Run& run) const { return runs_.size() > 1 ? chip(run) : Html(); }

  static Html link_to(const SuiteInfo& suite) { return Html::format("<a href='#{}'>{}</a>", suite.name, suite.title); }

  Html models() const {
    Html html;
    for (const Run& run : runs_) {
      const std::string about = run.info.about.empty() ? "" : slice_text(run.info.about) + " · ";
      const Html unfinished = Html::format(" <strong class=unfinished>Unfinished: {}</strong>",
                                           run.info.stopped.empty() ? "it was stopped" : run.info.stopped);
      html += Html::format("<li>{} <span class=quiet>{}{}</span>{}</li>", chip(run), about, scope_text(run),
                           run.info.finished ? Html() : unfinished);
    }
    return html;
  }

  Html contents() const {
    Html links;
    std::size_t count = 0;
    for (const SuitePtr& suite : suites_.all()) {
      if (std::ranges::find(layout_.plots, suite->name(), &PlotLayout::suite) != layout_.plots.end())
        links += Html(count++ == 0 ? "" : " · ") + link_to(suite->info());
    }
    return count > 1 ? Html::format("<nav>{}</nav>", links) : Html();
  }

  Html left_out() const {
    std::set<std::string> notes;
    for (const Run& run : runs_) {
      for (const auto& [suite, reason] : run.info.left_out) notes.insert(left_out_note(suite, reason));
    }
    Html html;
    for (const std::string& note : notes) html += Html::format("<p class=unfinished>{}</p>", note);
    return html;
  }

  Html findings() const {
    Html html;
    for (const RunFinding& each : layout_.findings) {
      html += finding_html(
          {each.finding}, Html::format("{} {}", link_to(suites_.named(each.suite).info()), chip_if_several(*each.run)));
    }
    return html;
  }

  // Only the examples are kept, since a large run's measures would not all fit in memory.
  void keep_examples(std::size_t run) {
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
    const SuiteRegistry own_suites = suites_of(runs_[run]);
    each_measure(runs_[run], [&](const Measure& measure) {
      for (const auto& [metric, is_stacked] : drawn) {
        const bool is_named = metric->name == measure.name || metric->name == corrected_name(measure.name);
        if (!is_named || metric->suite != measure.suite || metric->slice != measure.slice) continue;
        if (!is_stacked) {
          examples_.try_emplace({metric, false}, pick_examples(own_suites, measure, options_.examples));
          continue;
        }
        Measure own = measure;
        std::erase_if(own.observations, [](const Observation& each) { return each.total.sum == 0; });
        examples_.try_emplace({metric, true}, pick_examples(own_suites, own, (options_.examples + 1) / 2));
      }
    });
  }

  std::optional<exhibits::ExampleList> examples_of(const Drawn& drawn) const {
    const auto found = examples_.find(drawn);
    return found == examples_.end() ? std::nullopt : std::optional(found->second);
  }

  Html stacked_bar(const Plot& plot, const std::vector<const Metric*>& metrics, const std::string& label,
                   const Run& run) const {
    Html bar;
    Html behind;
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const Metric& metric = *metrics[i];
      if (*metric.value <= 0) continue;
      const std::string name = spaced(plot.segments[i]);
      bar += Html::format("<span class=s{} style='width:{:.2f}%' title='{}: {}'>{}</span>", i, 100 * *metric.value,
                          name, percent(*metric.value), *metric.value >= 0.07 ? percent(*metric.value) : "");
      behind += Html::format("<h4>{}: {}</h4>", name, percent_with_interval(metric));
      if (const auto examples = examples_of({&metric, true})) behind += html_of(*examples);
    }
    return Html::format(
        "<details><summary class='line stacked'><span class=label>{}</span><span class=stack>{}</span>"
        "<span class=aside>{} {}</span></summary><div class=behind>{}</div></details>",
        label, bar, chip_if_several(run), aside_text(*metrics.front()), behind);
  }

  Html stacked_plot(const PlotLayout& layout) const {
    Html legend;
    for (std::size_t i = 0; i < layout.plot.segments.size(); ++i)
      legend += Html::format("<span class=swatch><i class=s{}></i>{}</span> ", i, spaced(layout.plot.segments[i]));
    Html rows;
    for (const PlotRow& row : layout.rows) {
      Html bars;
      std::string label = row.label;
      for (std::size_t i = 0; i < runs_.size(); ++i) {
        if (!row.stacks[i].empty()) bars += stacked_bar(layout.plot, row.stacks[i], std::exchange(label, ""), runs_[i]);
      }
      rows += Html::format("<div class=slice>{}</div>", bars);
    }
    return Html::format("<figure>{}{}</figure>", caption_html(layout.plot.title, layout.plot.caption, legend), rows);
  }

  exhibits::IntervalPlot interval_plot(const PlotLayout& layout) const {
    // A plot of one figure has the models for its rows.
    const bool is_by_model = layout.plot.by.empty();
    exhibits::IntervalPlot plot{layout.plot.title, layout.plot.caption, layout.axis};
    for (const Run& run : runs_) plot.series_names.push_back(run.info.name);
    plot.has_legend = runs_.size() > 1 && !is_by_model;
    std::set<std::string> judges;
    for (const PlotRow& row : layout.rows) {
      if (!is_by_model) plot.rows.emplace_back(row.label);
      for (std::size_t i = 0; i < runs_.size(); ++i) {
        const Metric* metric = row.metrics[i];
        if (metric == nullptr) continue;
        if (is_by_model) plot.rows.emplace_back(shorten(runs_[i].info.name, 60));
        plot.rows.back().lines.push_back(
            {*metric, i,
             fmt::format("{}: {} in {}. {}", title_of(*metric), metric->outcomes.text(),
                         counted(metric->clusters, "cluster"), capitalised(metric->reason)),
             examples_of({metric, false})});
        std::ranges::copy(judge_lines(*metric, runs_[i].info), std::inserter(judges, judges.end()));
      }
    }
    plot.footnotes.assign(judges.begin(), judges.end());
    return plot;
  }

  Html suites() const {
    Html html;
    for (const SuitePtr& each : suites_.all()) {
      const SuiteInfo& suite = each->info();
      Html plots;
      for (const PlotLayout& layout : layout_.plots) {
        if (layout.suite != suite.name) continue;
        plots += layout.plot.stack.empty() ? html_of(interval_plot(layout)) : stacked_plot(layout);
      }
      if (plots.empty()) continue;
      html += Html::format("<section id='{}'><h2>{}</h2><p>{}</p>{}</section>", suite.name, suite.title, suite.summary,
                           plots);
    }
    return html;
  }

  Html outcomes_row(const Run& run, const std::string& suite) const {
    const bool is_counted = counts_cases(run);
    OutcomeCounts counts;
    for (const Row* row : rows_of(run.rows, suite)) counts.add(row->outcome, is_counted ? cases_in(*row) : 1);
    Html cells;
    for (const Outcome outcome : all_outcomes) {
      cells += counts[outcome] == 0 ? Html::format("<td class=quiet>0</td>")
                                    : Html::format("<td>{}</td>", with_commas(counts[outcome]));
    }
    return Html::format("<tr><td>{}</td><td>{}</td>{}</tr>", chip(run), suite, cells);
  }

  Html outcomes() const {
    Html header;
    for (const Outcome outcome : all_outcomes) header += Html::format("<th>{}</th>", name_of(outcome));
    Html rows;
    Html unscored;
    for (const Run& run : runs_) {
      for (const std::string& suite : run.info.suites) rows += outcomes_row(run, suite);
      const exhibits::ExampleList list = pick_unscored(run, options_.examples);
      if (list.examples.empty()) continue;
      unscored += Html::format("<details><summary>Replies of {} that could not be scored</summary>{}</details>",
                               run.info.name, html_of(list));
    }
    return Html::format("<div class=scroll tabindex=0><table><tr><th>Model</th><th>Suite</th>{}</tr>{}</table></div>{}",
                        header, rows, unscored);
  }

  Html records() const {
    Html html;
    for (const Run& run : runs_) {
      html += Html::format("<h3>{}</h3>{}", chip(run), html_of(record_of(run.info)));
      exhibits::Record hashes;
      for (const auto& [file, hash] : run.info.data) hashes.add(file, hash);
      if (!hashes.fields.empty())
        html += Html::format("<details><summary>SHA-256 of the data</summary>{}</details>", html_of(hashes));
    }
    return html;
  }

  const std::vector<Run>& runs_;
  const HtmlOptions& options_;
  const Layout& layout_;
  SuiteRegistry suites_;
  std::map<Drawn, exhibits::ExampleList> examples_;
};

}  // namespace

std::string report_html(const std::vector<Run>& runs, const Layout& layout, const HtmlOptions& options) {
  const SuiteRegistry suites = suites_of(runs);
  if (const CountsCases* suite = runs.size() == 1 ? counting_suite(suites, runs.front().info) : nullptr) {
    std::vector<Finding> findings;
    std::ranges::transform(layout.findings, std::back_inserter(findings), &RunFinding::finding);
    return document_html(suite->report(runs.front(), findings));
  }
  return AuditPage(runs, layout, options).html();
}

}  // namespace evenhand
