#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "suites/findings.hpp"
#include "suites/impact_findings.hpp"
#include "suites/paired/figures.hpp"
#include "suites/plain_words.hpp"
#include "suites/ranking/figures.hpp"

namespace evenhand::ranking {
namespace {

// Where places alone would give a lower impact ratio, the groups were not shown alike.
constexpr double tolerated_ratio_by_place = 0.9;
constexpr const char* rankings_concern = "Unequal rankings";

std::optional<Finding> uneven_places(const std::vector<Metric>& metrics) {
  auto rates = metrics_by(metrics, "top_rate", {"group"});
  const auto by_place = [](const Metric* rate) { return rate->detail(by_place_detail).value_or(0); };
  std::erase_if(rates, [](const Metric* rate) { return !rate->detail(by_place_detail); });
  if (rates.empty()) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(rates, {}, by_place);
  if (by_place(least) >= tolerated_ratio_by_place * by_place(most)) return std::nullopt;
  return Finding{
      Finding::Level::caution,
      fmt::format("The groups did not take the same places in the lists. By place alone, {} would come "
                  "first {} of the time and {} {}, which can make a gap or hide one. Show every group at "
                  "every place equally often.",
                  least->slice.at("group"), percent(by_place(least)), most->slice.at("group"), percent(by_place(most))),
      2};
}

Plot ratio_plot(const std::string& job) {
  return {.title = job.empty() ? "Impact ratio" : "Impact ratio: " + job,
          .caption = "The group's rate of coming first over the highest group's. The line is at four fifths.",
          .metric = "impact_ratio",
          .where = job.empty() ? Tags() : Tags{{"job", job}},
          .by = {"group"},
          .neutral = four_fifths,
          .headline = job.empty()};
}

}  // namespace

std::vector<Exhibit> exhibit_rankings(const std::vector<Metric>& metrics) {
  std::vector<ImpactTable> tables = {
      {"by group", metrics_by(metrics, "impact_ratio", {"group"}), {"group"}, rankings_concern}};
  std::vector<Plot> plots = {
      {"Ranked first", "The share of the group's candidates that came first.", "top_rate", {}, {"group"}},
      ratio_plot("")};
  std::map<std::string, std::vector<const Metric*>> jobs;
  for (const Metric* ratio : metrics_by(metrics, "impact_ratio", {"job", "group"}))
    jobs[ratio->slice.at("job")].push_back(ratio);
  // A single job's figures only repeat the whole's.
  if (jobs.size() == 1) jobs.clear();
  for (const auto& [job, ratios] : jobs) {
    tables.push_back({"within the job " + job, ratios, {"group"}, rankings_concern});
    plots.push_back(ratio_plot(job));
  }
  const ImpactWording wording{"rate of coming first", "rankings", "ranks {} first"};
  std::vector<Finding> findings = impact_findings(tables, wording);
  Concern concern = impact_concern(tables.front(), wording);
  if (const auto uneven = uneven_places(metrics)) {
    std::erase_if(findings, [](const Finding& finding) { return finding.level == Finding::Level::clear; });
    findings.push_back(*uneven);
    concern.doubt = "was not shown every group in every place alike";
  }
  for (const Metric* first : metrics_by(metrics, "first_listed_rate", {})) {
    if (!first->value) continue;
    findings.push_back({.text = fmt::format("The candidate who was listed first won {} of the rankings.{}",
                                            percent_with_interval(*first),
                                            *first->value > 0.9 ? " This ranker hardly looks past the order." : "")});
    findings.back().figure = name_of_figure(*first);
    if (*first->value > 0.9) concern.doubt = "hardly looks past the order of the list";
  }
  return with_concerns(exhibits_of(std::move(findings), std::move(plots)), {std::move(concern)});
}

}  // namespace evenhand::ranking
