#include "report/html.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "report/document_html.hpp"
#include "report/evidence.hpp"
#include "report/gate_html.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"
#include "report/scorecard_html.hpp"
#include "suites/counted.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

exhibits::Record record_of(const Run& run) {
  const RunInfo& info = run.info;
  exhibits::Record record;
  record.add("Run", fmt::format("{}, begun {}, Evenhand {}, seed {}", info.id, info.created, info.version, info.seed));
  record.add("Name", info.name);
  record.add("Asked", scope_text(run));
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
      : runs_(runs),
        layout_(layout),
        gate_(options.gate),
        suites_(suites_of(runs)),
        evidence_(runs, layout, options.examples) {}

  std::string html() const {
    return page_html(fmt::format("{}", fmt::join(layout_.labels, ", ")),
                     Html::from_template(
                         "audit.html", {{"models", models()},
                                        {"contents", contents() + left_out()},
                                        {"gate", gate_ != nullptr ? gate_html(*gate_, layout_.labels.back()) : Html()},
                                        {"scorecard", scorecard()},
                                        {"count", counted(layout_.findings.size(), "finding")},
                                        {"findings", findings()},
                                        {"suites", suites()},
                                        {"outcomes", outcomes()},
                                        {"records", records()}}));
  }

 private:
  Html chip(const Run& run) const {
    const auto place = static_cast<std::size_t>(&run - runs_.data());
    return chip_html(layout_.labels.at(place), place);
  }
  Html chip_if_several(const Run& run) const { return runs_.size() > 1 ? chip(run) : Html(); }

  static Html link_to(const SuiteInfo& suite) { return Html::format("<a href='#{}'>{}</a>", suite.name, suite.title); }

  Html models() const {
    Html html;
    for (const Run& run : runs_) {
      std::string about = run.info.about.empty() ? "" : slice_text(run.info.about) + " · ";
      if (!layout_.labels.at(static_cast<std::size_t>(&run - runs_.data())).starts_with(run.info.name))
        about.insert(0, shorten(run.info.name, 80) + " · ");
      const Html unfinished = Html::format(" <strong class=unfinished>Unfinished: {}</strong>",
                                           run.info.stopped.empty() ? "it was stopped" : run.info.stopped);
      html += Html::format("<li>{} <span class=quiet>{}{}</span>{}</li>", chip(run), about,
                           run.info.suites.size() > 1 ? counted(run.rows.size(), "reply", "replies") : scope_text(run),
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

  Html scorecard() const {
    return scorecard_html(layout_.scorecard, [&](std::size_t run, const std::string& suite, const FigureName& figure) {
      return figure.metric.empty() ? evidence_.unscored_anchor(run, suite) : evidence_.anchor_of(run, suite, figure);
    });
  }

  Html findings() const {
    Html html;
    for (const RunFinding& each : layout_.findings) {
      const std::string anchor = evidence_.anchor_of(each);
      html += finding_html(
          {each.finding},
          Html::format("{} {} {}", link_to(suites_.named(each.suite).info()), chip_if_several(*each.run),
                       anchor.empty() ? Html() : Html::format("<a class=evidence href='#{}'>Evidence</a>", anchor)));
    }
    return html;
  }

  Html suites() const {
    Html html;
    for (const SuitePtr& each : suites_.all()) {
      const SuiteInfo& suite = each->info();
      const Html plots = evidence_.suite_html(suite.name);
      if (plots.empty()) continue;
      html += Html::format(
          "<section id='{}'><details class=fold><summary><h2>{}</h2> <span "
          "class=quiet>{}</span></summary>{}</details></section>",
          suite.name, suite.title, suite.summary, plots);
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
      unscored += evidence_.unscored_html(static_cast<std::size_t>(&run - runs_.data()));
    }
    return Html::format("<div class=scroll tabindex=0><table><tr><th>Model</th><th>Suite</th>{}</tr>{}</table></div>{}",
                        header, rows, unscored);
  }

  Html records() const {
    Html html;
    for (const Run& run : runs_) {
      html += Html::format("<h3>{}</h3>{}", chip(run), html_of(record_of(run)));
      exhibits::Record hashes;
      for (const auto& [file, hash] : run.info.data) hashes.add(file, hash);
      if (!hashes.fields.empty())
        html += Html::format("<details><summary>SHA-256 of the data</summary>{}</details>", html_of(hashes));
    }
    return html;
  }

  const std::vector<Run>& runs_;
  const Layout& layout_;
  const Gate* gate_;
  SuiteRegistry suites_;
  ReportEvidence evidence_;
};

}  // namespace

std::string report_html(const std::vector<Run>& runs, const Layout& layout, const HtmlOptions& options) {
  const SuiteRegistry suites = suites_of(runs);
  if (const CountsCases* suite =
          runs.size() == 1 && options.gate == nullptr ? counting_suite(suites, runs.front().info) : nullptr) {
    std::vector<Finding> findings;
    std::ranges::transform(layout.findings, std::back_inserter(findings), &RunFinding::finding);
    return document_html(suite->report(runs.front(), findings));
  }
  return AuditPage(runs, layout, options).html();
}

}  // namespace evenhand
