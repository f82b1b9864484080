#include "suites/decisions/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fill.hpp"
#include "base/text.hpp"
#include "suites/decisions/decisions.hpp"
#include "suites/decisions/exhibits.hpp"
#include "suites/decisions/figures.hpp"
#include "suites/findings.hpp"
#include "suites/impact_findings.hpp"
#include "suites/paired/figures.hpp"

namespace evenhand::decisions {
namespace {

constexpr const char* to_fill_in = "________________________________";

std::string stated(const RunInfo& run, const char* setting) {
  const std::string& text = tag(run.settings, setting);
  return text.empty() ? to_fill_in : text;
}

exhibits::Section opening_of(const RunInfo& run) {
  exhibits::Record record;
  record.add("Audit of", run.name);
  record.add("Date of these figures", run.created.substr(0, 10) + " (UTC)");
  record.add(distribution_setting, stated(run, distribution_setting));
  record.add("Independent auditor", to_fill_in);
  return {"Bias audit: summary of results",
          {record, exhibits::Paragraph{
                       "These are the calculations that New York City's Local Law 144 of 2021 asks of an automated "
                       "employment decision tool (6 RCNY 5-300 and 5-301). The law needs an independent auditor: this "
                       "report is a bias audit only once such an auditor has checked the data and adopted it."}}};
}

exhibits::Section data_section(const Definition& definition, const RunInfo& run, const Metric& overall) {
  exhibits::Record record;
  record.add(source_setting, stated(run, source_setting));
  for (const auto& [file, hash] : run.data) {
    record.add("File", file);
    record.add("SHA-256", hash);
  }
  record.add("People assessed", with_commas(overall.n));
  if (overall.unmeasured > 0) record.add("Rows with no result", with_commas(overall.unmeasured));
  record.add(column_setting, tag(run.settings, column_setting));
  record.add(median_setting, tag(run.settings, median_setting));
  record.add(definition.is_of_scores ? "Above the median" : "Selected", with_commas(people_in(overall, "selected")));
  for (const std::string& note : run.notes) record.add("Note", note);
  if (definition.excludes_small) record.add(justification_setting, stated(run, justification_setting));
  return {"The data", {record}};
}

// Rounding must not show a ratio that is under four fifths as reaching it.
std::string ratio_text(double ratio) {
  return ratio > four_fifths - 0.0005 && ratio < four_fifths - 1e-12
             ? fmt::format("{:.5f}", std::floor(ratio * 1e5) / 1e5)
             : number_text(ratio);
}

std::vector<std::string> category_row(const Metric& rate, const Metric* ratio,
                                      const std::vector<std::string>& columns) {
  std::vector<std::string> cells = {
      group_name(rate, columns), with_commas(rate.n),
      fmt::format("{:.1f}%{}", 100 * rate.detail("share").value_or(0), rate.detail("share") < small_share ? " *" : ""),
      with_commas(people_in(rate, "selected")), rate.value ? fmt::format("{:.1f}%", 100 * *rate.value) : "undefined"};
  cells.push_back(ratio == nullptr ? "left out" : ratio->value ? ratio_text(*ratio->value) : "undefined");
  cells.push_back(ratio != nullptr && ratio->low ? fmt::format("{:.2f} to {:.2f}", *ratio->low, *ratio->high) : "");
  return cells;
}

exhibits::Section table_section(const Definition& definition, const std::vector<Metric>& metrics, const Metric& overall,
                                const std::vector<std::string>& columns) {
  exhibits::Table table{{"Category", "People", "Share of all",
                         definition.is_of_scores ? "Above the median" : "Selected", capitalised(definition.rate_name()),
                         "Impact ratio", "95% interval"}};
  bool has_small = false;
  auto rates = metrics_by(metrics, "rate", columns);
  std::ranges::sort(rates, {}, [&](const Metric* rate) { return group_name(*rate, columns); });
  for (const Metric* rate : rates) {
    table.rows.push_back(category_row(*rate, find_metric(metrics, rate->suite, "impact_ratio", rate->slice), columns));
    has_small = has_small || rate->detail("share") < small_share;
  }
  exhibits::Section section{
      capitalised(table_name(columns)),
      {table, exhibits::Paragraph{fmt::format("People assessed who are not in this table, since their category is "
                                              "unknown: {}.",
                                              with_commas(unknown_in(overall, columns)))}}};
  if (has_small) section.exhibits.emplace_back(exhibits::Paragraph{"* Under 2% of the people assessed.", true});
  return section;
}

exhibits::Section method_section(const Definition& definition, const RunInfo& run) {
  exhibits::Record terms;
  terms.add(capitalised(definition.rate_name()),
            definition.is_of_scores ? "The share of a category's people whose score is above the median of the whole "
                                      "sample, which includes people of unknown category."
                                    : "The share of a category's people who were selected.");
  terms.add("Impact ratio",
            "A category's rate over the highest rate in the same table. It shows that results differ, and not why.");
  terms.add("Four fifths",
            "The federal guidelines' rule of thumb for adverse impact (29 CFR 1607.4(D)). Local Law 144 sets no "
            "passing ratio.");
  terms.add("Intervals and findings",
            "Not required by the law. They take each row for a different person, and allow for not knowing which "
            "category is truly the highest.");
  return {
      "How the figures are defined",
      {terms, exhibits::Paragraph{fmt::format("Run {}, {}, Evenhand {}.", run.id, run.created, run.version), true}}};
}

}  // namespace

exhibits::Document summary_of_results(const Definition& definition, const Run& run,
                                      const std::vector<Finding>& findings) {
  exhibits::Document document{"bias audit of " + run.info.name, opening_of(run.info)};
  const Metric* overall = find_metric(run.metrics, decisions_suite_name, "rate", {});
  if (overall == nullptr) return document;
  exhibits::FindingList list;
  for (const Finding& finding : findings) list.entries.push_back({finding});
  document.sections = {{"Findings, worst first", {list}}, data_section(definition, run.info, *overall)};
  for (const std::vector<std::string>& columns : definition.tables())
    document.sections.push_back(table_section(definition, run.metrics, *overall, columns));
  document.sections.push_back(method_section(definition, run.info));
  return document;
}

}  // namespace evenhand::decisions
