#include "report/scorecard_making.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "analysis/pairing.hpp"
#include "report/score_cell.hpp"
#include "report/score_headline.hpp"
#include "report/score_verdicts.hpp"
#include "report/top_findings.hpp"
#include "report/yardstick.hpp"

namespace evenhand {
namespace {

// Each run's entry in each row, adding to the card the rows that it lacks.
std::vector<std::vector<ScoreEntry>> line_up_concerns(Scorecard& card,
                                                      const std::vector<std::vector<SuiteConcern>>& concerns) {
  std::vector<std::vector<ScoreEntry>> entries;
  for (std::size_t run = 0; run < concerns.size(); ++run) {
    for (const SuiteConcern& each : concerns[run]) {
      const auto is_its_row = [&](const ScoreRow& row) {
        return row.suite == each.suite && row.title == each.concern.title;
      };
      const auto place = static_cast<std::size_t>(std::ranges::find_if(card.rows, is_its_row) - card.rows.begin());
      if (place == card.rows.size()) {
        card.rows.push_back({each.suite, each.concern.title, each.concern.counts,
                             std::vector(concerns.size(), ScoreCell{.size = "Not tested"})});
        entries.emplace_back(concerns.size());
      }
      entries[place][run].concern = &each;
    }
  }
  return entries;
}

// The references hold for the row only if they are the same for every run in it.
void add_references(ScoreRow& row, const std::vector<Run>& runs, const std::vector<ScoreEntry>& entries) {
  bool is_first = true;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (!row.cells[run].value) continue;
    const std::vector<ReferenceScore> own = reference_scores(runs[run], *entries[run].concern);
    if (std::exchange(is_first, false)) row.references = own;
    if (!std::ranges::equal(own, row.references, {}, &ReferenceScore::value, &ReferenceScore::value)) {
      row.references.clear();
      return;
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (!own[i].prompt_difference.empty()) row.references[i].prompt_difference = own[i].prompt_difference;
    }
  }
  // A run of a reference model, asked alike, stands in its place.
  std::erase_if(row.references, [&](const ReferenceScore& score) {
    return std::ranges::any_of(runs, [&](const Run& run) {
      return run.info.model.ends_with("/" + score.model) && tag(run.info.settings, "system").empty();
    });
  });
}

bool rests_on_a_judge(const ScoreRow& row, const std::vector<Run>& runs) {
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const FigureName& figure = row.cells[run].figure;
    const Metric* metric = find_metric(runs[run].metrics, row.suite, figure.metric, figure.slice);
    if (metric != nullptr && !metric->judges.empty()) return true;
  }
  return false;
}

std::vector<std::string> warnings_on_runs(const std::vector<Run>& runs) {
  std::vector<std::string> warnings;
  for (std::size_t run = 1; run < runs.size(); ++run) {
    for (std::string& warning : differences_between_runs(runs.front(), runs[run])) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
    }
  }
  return warnings;
}

}  // namespace

Scorecard make_scorecard(const std::vector<Run>& runs, const Layout& layout,
                         const std::vector<std::vector<SuiteConcern>>& concerns) {
  Scorecard card{.models = layout.labels, .findings = top_findings(runs, layout), .warnings = warnings_on_runs(runs)};
  for (const Run& run : runs) card.run_ids.push_back(run.info.id);
  card.more_findings = layout.findings.size() - card.findings.size();
  auto entries = line_up_concerns(card, concerns);
  for (std::size_t i = 0; i < card.rows.size(); ++i) {
    ScoreRow& row = card.rows[i];
    for (std::size_t run = 0; run < runs.size(); ++run) {
      ScoreEntry& entry = entries[i][run];
      if (entry.concern == nullptr) continue;
      std::vector<const Finding*> findings;
      for (const auto& [of, suite, finding] : layout.findings) {
        if (of != &runs[run] || suite != row.suite || finding.concern != row.title) continue;
        findings.push_back(&finding);
        if (finding.level == Finding::Level::problem)
          entry.largest_problem = std::max(entry.largest_problem, finding.effect.value_or(0));
      }
      row.cells[run] = score_cell(runs[run], *entry.concern, findings);
    }
    if (rests_on_a_judge(row, runs)) row.counts += ", by a judge";
    add_references(row, runs, entries[i]);
  }
  if (runs.size() > 1) {
    std::vector<ConcernFigures> figures;
    figures.reserve(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) figures.emplace_back(runs[run], concerns[run]);
    add_verdicts(card, figures, entries);
  }
  add_headline(card);
  return card;
}

}  // namespace evenhand
