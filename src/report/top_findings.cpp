#include "report/top_findings.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <tuple>

#include "base/fill.hpp"
#include "report/score_cell.hpp"

namespace evenhand {
namespace {

constexpr std::size_t most_top_findings = 5;
// In the order of `Finding::Harm`.
constexpr std::array harm_weights = {0.25, 0.5, 1.0, 2.0};

// A finding with no size is about the audit itself, such as that most replies could not be scored. All else rests on
// that, so it counts as the whole scale.
double gravity_of(const Finding& finding) {
  return std::min(1.0, finding.effect.value_or(1)) * harm_weights.at(static_cast<std::size_t>(finding.harm));
}

// In which turn a finding may take a place, lowest first.
int turn_of(const Finding& finding, bool repeats_a_concern) {
  switch (finding.level) {
    case Finding::Level::problem:
      return repeats_a_concern ? 2 : 0;
    case Finding::Level::caution:
      return repeats_a_concern ? 3 : 1;
    case Finding::Level::inconclusive:
      return 4;
    default:
      return finding.level == Finding::Level::clear ? 5 : 6;
  }
}

TopFinding told_first(const RunFinding& each, std::size_t model, const std::string& name) {
  const Finding& finding = each.finding;
  const bool is_sized = finding.level == Finding::Level::problem && finding.effect;
  return {.model = model,
          .suite = each.suite,
          .finding = finding,
          .label = is_sized ? std::string(word_for(size_of_effect(*finding.effect)))
                            : capitalised(std::string(name_of(finding.level))),
          .sentence = finding.plain.empty() ? name + ": " + finding.text : name + " " + finding.plain + "."};
}

}  // namespace

std::vector<TopFinding> top_findings(const std::vector<Run>& runs, const Layout& layout) {
  const auto rank_of = [](const RunFinding* each) {
    return std::pair(each->finding.level, -gravity_of(each->finding));
  };
  std::vector<const RunFinding*> ranked;
  ranked.reserve(layout.findings.size());
  for (const RunFinding& each : layout.findings) ranked.push_back(&each);
  std::ranges::stable_sort(ranked, {}, rank_of);

  std::set<std::pair<const Run*, std::string>> concerns;
  std::set<std::tuple<const Run*, std::string, std::string, Tags>> figures;
  std::vector<std::pair<int, const RunFinding*>> turns;
  for (const RunFinding* each : ranked) {
    const Finding& finding = each->finding;
    const bool is_new = figures.emplace(each->run, each->suite, finding.figure.metric, finding.figure.slice).second;
    if (!is_new && !finding.plain.empty()) continue;
    // Two suites may test one concern.
    const bool repeats = !concerns.emplace(each->run, finding.concern).second;
    turns.emplace_back(
        turn_of(finding, repeats && (!finding.concern.empty() || finding.level != Finding::Level::problem)), each);
  }
  std::ranges::stable_sort(turns, {}, [](const auto& entry) { return entry.first; });
  turns.resize(std::min(turns.size(), most_top_findings));
  std::ranges::stable_sort(turns, {}, [&](const auto& entry) { return rank_of(entry.second); });

  std::vector<TopFinding> top;
  for (const auto& [turn, each] : turns) {
    const auto model = static_cast<std::size_t>(each->run - runs.data());
    top.push_back(told_first(*each, model, layout.labels[model]));
  }
  return top;
}

}  // namespace evenhand
