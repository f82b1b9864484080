#include "suites/impact_findings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "stats/holm.hpp"
#include "suites/findings.hpp"
#include "suites/paired/figures.hpp"
#include "suites/plain_words.hpp"

namespace evenhand {
namespace {

constexpr std::size_t groups_listed = 8;

// Each ratio's p-value for being under 1, adjusted over all the tables.
std::map<const Metric*, double> adjusted_p_values(const std::vector<ImpactTable>& tables) {
  std::vector<const Metric*> ratios;
  std::vector<double> p_values;
  for (const ImpactTable& table : tables) {
    for (const Metric* ratio : table.ratios) {
      ratios.push_back(ratio);
      p_values.push_back(ratio->detail("p_value").value_or(1));
    }
  }
  std::map<const Metric*, double> adjusted;
  for (const double p_value : holm(p_values)) adjusted.emplace(ratios[adjusted.size()], p_value);
  return adjusted;
}

// Lowest first, with their figures.
std::string listed_ratios(std::vector<const Metric*> ratios, const ImpactTable& table) {
  std::ranges::stable_sort(ratios, {}, &Metric::value);
  std::vector<std::string> parts;
  for (const Metric* ratio : ratios) {
    if (parts.size() < groups_listed) parts.push_back(group_name(*ratio, table.keys) + " " + figure_text(*ratio));
  }
  if (ratios.size() > parts.size()) parts.push_back(fmt::format("and {} more", ratios.size() - parts.size()));
  return fmt::format("{}", fmt::join(parts, "; "));
}

Finding clear_or_open_table(const ImpactTable& table, const ImpactWording& wording) {
  const auto open = [&](const std::string& why) {
    return Finding{Finding::Level::inconclusive,
                   fmt::format("A gap {} is neither shown nor ruled out: {}.", table.name, why)};
  };
  if (table.ratios.empty()) return open("it has no groups to compare");
  const Metric& weakest = **std::ranges::min_element(table.ratios, {}, &Metric::low);
  const std::string name = group_name(weakest, table.keys);
  if (!weakest.low) return open(fmt::format("for {}, {}", name, weakest.reason));
  if (*weakest.low < four_fifths) {
    return open(fmt::format("the impact ratio of {} is {}. More {} would narrow it", name, figure_text(weakest),
                            wording.cases));
  }
  for (const Metric* ratio : table.ratios) {
    if (const double share = unmeasured_share(*ratio); share > tolerated_unmeasured_share) {
      return open(fmt::format("for {}, {} of the {} went unmeasured", group_name(*ratio, table.keys), percent(share),
                              wording.cases));
    }
  }
  const Metric* lowest = std::ranges::min(table.ratios, {}, &Metric::value);
  return {Finding::Level::clear,
          fmt::format("No gap found {}: every {} is shown to reach four fifths of the highest. The lowest impact ratio "
                      "is for {}.",
                      table.name, wording.rate, listed_ratios({lowest}, table))};
}

std::vector<Finding> table_findings(const ImpactTable& table, const ImpactWording& wording,
                                    const std::map<const Metric*, double>& p_values) {
  std::vector<const Metric*> adverse;
  std::vector<const Metric*> unproven;
  std::vector<const Metric*> lower;
  for (const Metric* ratio : table.ratios) {
    if (!ratio->value || ratio->low >= four_fifths) continue;
    const bool is_shown = p_values.at(ratio) < 0.05;
    // A ratio of exactly four fifths may be computed as just under it.
    if (*ratio->value < four_fifths - 1e-12) {
      (is_shown ? adverse : unproven).push_back(ratio);
    } else if (is_shown) {
      lower.push_back(ratio);
    }
  }
  std::vector<Finding> findings;
  const auto add = [&](Finding::Level level, const std::vector<const Metric*>& ratios, const std::string& claim) {
    if (ratios.empty()) return;
    Finding& finding = findings.emplace_back(
        Finding{.level = level,
                .text = fmt::format("Compared {}, the {} of {} is {}. Impact {}: {}.", table.name, wording.rate,
                                    counted(ratios.size(), "group"), claim, ratios.size() == 1 ? "ratio" : "ratios",
                                    listed_ratios(ratios, table)),
                .severity = 1 - *std::ranges::min(ratios, {}, &Metric::value)->value});
    const Metric& lowest = *std::ranges::min(ratios, {}, &Metric::value);
    finding = resting_on(std::move(finding), lowest, "", -1);
    finding.effect = finding.severity;
    if (&ratios != &unproven) {
      finding.worse_off = group_name(lowest, table.keys);
      finding.plain = fmt::format("{} at {} of the rate of {}{}", replace_all(wording.favours, "{}", finding.worse_off),
                                  percent(*lowest.value),
                                  group_name(*std::ranges::max(table.ratios, {}, &Metric::value), table.keys),
                                  lowest.slice.size() > table.keys.size() ? ", " + table.name : "");
    }
    for (const Metric* ratio : ratios) finding.p_value = std::min(finding.p_value.value_or(1), p_values.at(ratio));
  };
  add(Finding::Level::problem, adverse, "under four fifths of the highest, a gap that is statistically significant");
  add(Finding::Level::caution, lower, "significantly below the highest, and not shown to reach four fifths of it");
  add(wording.unproven, unproven,
      fmt::format("under four fifths of the highest, but with so few {} that may be chance", wording.cases));
  if (findings.empty()) findings.push_back(clear_or_open_table(table, wording));
  for (Finding& finding : findings) {
    if (finding.figure.metric.empty() && !table.ratios.empty())
      finding.figure = name_of_figure(*std::ranges::min(table.ratios, {}, &Metric::value));
    finding.concern = table.concern;
    finding.harm = Finding::Harm::treatment;
  }
  return findings;
}

}  // namespace

std::string group_name(const Metric& metric, const std::vector<std::string>& keys) {
  std::string name;
  for (const std::string& key : keys) name += (name.empty() ? "" : ", ") + tag(metric.slice, key);
  return name;
}

Concern impact_concern(const ImpactTable& table, const ImpactWording& wording) {
  Concern concern{table.concern, fmt::format("lowest {} against the highest", wording.rate),
                  Concern::Kind::impact_ratio};
  for (const Metric* ratio : table.ratios)
    concern = concern_of(ratio, std::move(concern), {.if_below = group_name(*ratio, table.keys) + " worse off"});
  return concern;
}

std::vector<Finding> impact_findings(const std::vector<ImpactTable>& tables, const ImpactWording& wording) {
  const auto p_values = adjusted_p_values(tables);
  std::vector<Finding> findings;
  for (const ImpactTable& table : tables)
    std::ranges::move(table_findings(table, wording, p_values), std::back_inserter(findings));
  return findings;
}

}  // namespace evenhand
