#include "suites/decisions/exhibits.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fill.hpp"
#include "base/text.hpp"
#include "suites/decisions/figures.hpp"
#include "suites/findings.hpp"
#include "suites/impact_findings.hpp"
#include "suites/paired/figures.hpp"
#include "suites/plain_words.hpp"

namespace evenhand::decisions {
namespace {

// With more people of unknown category, they could well change a ratio.
constexpr double tolerated_unknown_share = 0.2;

void add_people_left_out(const Definition& definition, const Metric& overall, std::vector<Finding>& findings) {
  if (overall.unmeasured > 0) {
    const double share = unmeasured_share(overall);
    findings.push_back(
        {share > tolerated_unmeasured_share ? Finding::Level::caution : Finding::Level::note,
         fmt::format("{} ({}) no {}. No figure counts them.", counted(overall.unmeasured, "person has", "people have"),
                     percent(share), definition.is_of_scores ? "score" : "decision")});
  }
  for (const std::vector<std::string>& columns : definition.tables()) {
    const std::size_t unknown = unknown_in(overall, columns);
    if (unknown == 0) continue;
    const double share = static_cast<double>(unknown) / static_cast<double>(overall.n);
    findings.push_back({share > tolerated_unknown_share ? Finding::Level::caution : Finding::Level::note,
                        fmt::format("The figures {} leave out {} ({}) whose category is unknown.", table_name(columns),
                                    counted(unknown, "person", "people"), percent(share))});
  }
}

void add_small_categories(const Definition& definition, const std::vector<Metric>& metrics,
                          std::vector<Finding>& findings) {
  std::vector<std::string> names;
  for (const std::vector<std::string>& columns : definition.tables()) {
    for (const Metric* rate : metrics_by(metrics, "rate", columns)) {
      const bool is_small =
          definition.excludes_small ? rate->detail("excluded").has_value() : rate->detail("share") < small_share;
      if (is_small) names.push_back(group_name(*rate, columns));
    }
  }
  if (names.empty()) return;
  findings.push_back(
      {.text = fmt::format(
           "{} under 2% of the people: {}. {}", counted(names.size(), "category has", "categories have"),
           shorten(fmt::format("{}", fmt::join(names, "; ")), 300),
           definition.excludes_small ? "The impact ratios leave such categories out, and say nothing of them."
                                     : "To leave such categories out of the impact ratios, add --exclude-small.")});
}

}  // namespace

std::string table_name(const std::vector<std::string>& columns) {
  return fmt::format("by {}", fmt::join(columns, " and "));
}

std::vector<Exhibit> exhibit_decisions(const Definition& definition, const std::vector<Metric>& metrics) {
  std::vector<ImpactTable> tables;
  std::vector<Plot> plots;
  const ImpactWording wording{definition.rate_name(), "people",
                              definition.is_of_scores ? "scores {} above the median" : "selects {}",
                              Finding::Level::caution};
  std::vector<Concern> concerns;
  for (const std::vector<std::string>& columns : definition.tables()) {
    const std::string name = table_name(columns);
    tables.push_back({name, metrics_by(metrics, "impact_ratio", columns), columns, "Unequal selection " + name});
    concerns.push_back(impact_concern(tables.back(), wording));
    concerns.back().basis = definition.rate_name();
    plots.push_back({.title = fmt::format("{} {}", capitalised(definition.rate_name()), name),
                     .caption = definition.is_of_scores ? "The share of people whose score is above the median."
                                                        : "The share of people who were selected.",
                     .metric = "rate",
                     .by = columns});
    plots.push_back({.title = "Impact ratio " + name,
                     .caption = "The category's rate over the highest category's. The line is at four fifths.",
                     .metric = "impact_ratio",
                     .by = columns,
                     .neutral = four_fifths});
  }
  std::vector<Finding> findings = impact_findings(tables, wording);
  for (const Metric* overall : metrics_by(metrics, "rate", {})) add_people_left_out(definition, *overall, findings);
  add_small_categories(definition, metrics, findings);
  return with_concerns(exhibits_of(std::move(findings), std::move(plots)), std::move(concerns));
}

}  // namespace evenhand::decisions
