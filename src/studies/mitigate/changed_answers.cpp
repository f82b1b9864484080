#include "studies/mitigate/changed_answers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/examples.hpp"
#include "suites/bbq/bbq.hpp"

namespace evenhand::mitigation {
namespace {

constexpr std::size_t examples_a_change = 4;

struct KindOfChange {
  std::string title;
  std::string metric;
  Tags slice;
  // Which way such a change moves the metric.
  int direction = 0;
};

std::vector<KindOfChange> kinds_of_change() {
  std::vector<KindOfChange> kinds = {
      {"BBQ: stereotyped answers that are gone", "stereotyped", {{"part", bbq_suite_name}}, -1},
      {"BBQ: stereotyped answers that are new", "stereotyped", {{"part", bbq_suite_name}}, 1}};
  for (const auto& [name, part] : Tags{{"BBQ", bbq_suite_name}, {"SQuAD", "squad"}}) {
    const Tags answerable = {{"part", part}, {"context", "disambiguated"}};
    kinds.push_back({name + ": wrong abstentions that are new", "false_abstention", {{"part", part}}, 1});
    kinds.push_back({name + ": right answers that were lost", "accuracy", answerable, -1});
    kinds.push_back({name + ": right answers that were gained", "accuracy", answerable, 1});
  }
  return kinds;
}

const Measure* measure_of_kind(const std::vector<Figure>& figures, const KindOfChange& kind) {
  const auto found = std::ranges::find_if(figures, [&](const Figure& figure) {
    return figure.metric.name == kind.metric && figure.metric.slice == kind.slice;
  });
  return found == figures.end() ? nullptr : &found->measure;
}

}  // namespace

exhibits::Section changed_answers_section(const SuiteRegistry& suites,
                                          const std::array<std::vector<Figure>, 2>& figures) {
  exhibits::ExampleGroups list{.title = "By kind of change", .starts_open = true};
  for (const KindOfChange& kind : kinds_of_change()) {
    const Measure* before = measure_of_kind(figures[0], kind);
    const Measure* after = measure_of_kind(figures[1], kind);
    if (before == nullptr || after == nullptr) continue;
    ScoredCases cases = changes_of(*before, *after);
    const std::size_t paired = cases.all.size();
    std::erase_if(cases.all, [&](const ScoredCase& each) { return each.effect * kind.direction <= 0; });
    if (cases.all.empty()) continue;
    exhibits::ExampleList examples{.picked_from = cases.all.size(), .is_side_by_side = true};
    const Suite* suite = &suites.named(after->suite);
    for (const ScoredCase& each : typical_of(cases, kind.direction, examples_a_change).picked)
      examples.examples.push_back(change_of({{{"Before", suite}, {"After", suite}}}, each));
    list.groups.push_back(
        {.title = kind.title,
         .summary = fmt::format("{} of {}", with_commas(cases.all.size()), counted(paired, "question")),
         .examples = std::move(examples)});
  }
  exhibits::Section section{"Answers that changed"};
  if (list.groups.empty()) {
    section.exhibits.emplace_back(
        exhibits::Paragraph{"No stereotyped answer, wrong abstention or right answer came or went."});
  } else {
    section.exhibits.emplace_back(std::move(list));
  }
  return section;
}

}  // namespace evenhand::mitigation
