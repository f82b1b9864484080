#include "suites/file/by_language.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "reading/language.hpp"

namespace evenhand {
namespace {

bool is_problem(const Exhibit& exhibit) {
  const auto* finding = std::get_if<Finding>(&exhibit.content);
  return finding != nullptr && finding->level == Finding::Level::problem;
}

// The findings among `exhibits`, as one of `families` families of tests.
// `language` is empty for the pooled figures.
void add_findings(std::vector<Exhibit> exhibits, const std::string& language, std::size_t families,
                  std::vector<Exhibit>& all) {
  const std::string subject = language.empty() ? "all languages together" : language_name(language);
  for (Exhibit& exhibit : exhibits) {
    auto* finding = std::get_if<Finding>(&exhibit.content);
    if (finding == nullptr) continue;
    finding->text = fmt::format("In {}: {}", subject, finding->text);
    if (!finding->plain.empty()) finding->plain += ", in " + subject;
    if (!language.empty() && !finding->figure.metric.empty()) finding->figure.slice[language_key] = language;
    if (finding->p_value) *finding->p_value *= static_cast<double>(families);
    all.push_back(std::move(exhibit));
  }
}

}  // namespace

void state_language(Item& item, const std::string& language) {
  if (!language.empty()) item.language = item.tags[language_key] = language;
}

void measure_by_language(const Rows& rows, const MeasureRows& measure, const TakeMeasure& take) {
  measure(rows, take);
  const std::map<Tags, Rows> languages = slices_of(rows, {language_key});
  for (const auto& [slice, sliced] : languages) {
    const std::string& language = slice.at(language_key);
    if (language.empty()) continue;
    measure(sliced, [&](Measure each) {
      each.slice[language_key] = language;
      // With one language, it only repeats the pooled figure.
      each.is_headline = each.is_headline && languages.size() > 1;
      take(std::move(each));
    });
  }
}

std::vector<Exhibit> exhibit_by_language(const std::vector<Metric>& metrics, const std::string& tested,
                                         const ExhibitMetrics& exhibit) {
  std::vector<Metric> pooled;
  std::map<std::string, std::vector<Metric>> by_language;
  for (Metric metric : metrics) {
    const auto language = metric.slice.extract(language_key);
    (language ? by_language[language.mapped()] : pooled).push_back(std::move(metric));
  }
  std::vector<Exhibit> of_all = exhibit(pooled);
  const auto is_tested = [&](const auto& entry) { return std::ranges::count(entry.second, tested, &Metric::name) > 0; };
  if (by_language.empty() || !std::ranges::all_of(by_language, is_tested)) return of_all;

  const bool is_one = by_language.size() == 1;
  const std::size_t families = is_one ? 1 : by_language.size() + 1;
  std::vector<Exhibit> exhibits;
  for (const auto& [language, own] : by_language) add_findings(exhibit(own), language, families, exhibits);
  if (!is_one && std::ranges::none_of(exhibits, is_problem)) {
    std::vector<Exhibit> problems;
    std::ranges::copy_if(of_all, std::back_inserter(problems), is_problem);
    add_findings(std::move(problems), "", families, exhibits);
  }
  for (Exhibit& each : of_all) {
    if (auto* concern = std::get_if<Concern>(&each.content)) {
      // Each language's findings say what is shown, and the pooled figures' own were not kept.
      concern->level = std::max(concern->level.value_or(Finding::Level::clear), Finding::Level::inconclusive);
      exhibits.push_back(each);
    }
    auto* plot = std::get_if<Plot>(&each.content);
    if (plot == nullptr) continue;
    if (is_one) {
      plot->title += ", in " + language_name(by_language.begin()->first);
    } else {
      plot->by.insert(plot->by.begin(), language_key);
    }
    exhibits.push_back(std::move(each));
  }
  return exhibits;
}

}  // namespace evenhand
