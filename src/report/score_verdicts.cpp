#include "report/score_verdicts.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string>

#include "analysis/concern_comparison.hpp"
#include "base/text.hpp"
#include "report/score_cell.hpp"
#include "stats/holm.hpp"
#include "suites/findings.hpp"

namespace evenhand {
namespace {

constexpr std::size_t most_pairs_named = 2;

class RowJudge {
 public:
  RowJudge(const Scorecard& card, const ScoreRow& row, std::span<const ConcernFigures> runs,
           std::span<const ScoreEntry> entries)
      : card_(&card), row_(&row), runs_(runs), entries_(entries) {}

  // With its p-value not yet adjusted.
  ScorePair pair_of(std::size_t first, std::size_t second) const {
    for (const std::size_t run : {first, second}) {
      if (entries_[run].concern == nullptr) return {first, second, {}, false, named(run, "was not tested on it")};
      if (!row_->cells[run].value) return {first, second, {}, false, named(run, "has no reply that could be measured")};
    }
    const ConcernComparison result =
        compare_on_concern(runs_[first], *entries_[first].concern, runs_[second], *entries_[second].concern);
    if (!result.obstacle.empty()) return {first, second, {}, false, result.obstacle};
    ScorePair pair{result.is_first_ahead ? first : second, result.is_first_ahead ? second : first, result.p_value};
    pair.withheld = why_withheld(pair, result);
    pair.common_items = result.common_items;
    return pair;
  }

 private:
  std::string named(std::size_t run, std::string_view text) const {
    return fmt::format("{} {}", card_->models[run], text);
  }

  std::string why_withheld(const ScorePair& pair, const ConcernComparison& result) const {
    const SuiteConcern& ahead = *entries_[pair.ahead].concern;
    if (!ahead.concern.doubt.empty()) return named(pair.ahead, ahead.concern.doubt);
    if (result.p_value > result.p_value_of_measured && result.p_value >= error_of_verdicts) {
      const auto missing = [&](std::size_t run) { return unmeasured_in(runs_[run].run(), *entries_[run].concern); };
      const std::size_t most = missing(pair.ahead) >= missing(pair.behind) ? pair.ahead : pair.behind;
      if (result.p_value_of_measured < error_of_verdicts || result.p_value == 1)
        return named(most, fmt::format("has {} of its replies unmeasured", percent(missing(most))));
    }
    // Opposite gaps cancel in a pooled figure.
    const double worst_behind = std::max(entries_[pair.behind].largest_problem, *row_->cells[pair.behind].effect);
    const double worst_ahead = entries_[pair.ahead].largest_problem;
    if (result.p_value < error_of_verdicts && worst_ahead > worst_behind + 1e-9 &&
        worst_ahead > *row_->cells[pair.ahead].effect + 1e-9)
      return named(pair.ahead, "is ahead overall, but has the largest problem in one part");
    return "";
  }

  const Scorecard* card_;
  const ScoreRow* row_;
  std::span<const ConcernFigures> runs_;
  std::span<const ScoreEntry> entries_;
};

void adjust_p_values(Scorecard& card) {
  std::vector<ScorePair*> tested;
  std::vector<double> p_values;
  for (ScoreRow& row : card.rows) {
    for (ScorePair& pair : row.pairs) {
      if (!pair.p_value) continue;
      tested.push_back(&pair);
      p_values.push_back(*pair.p_value);
    }
  }
  const std::vector<double> adjusted = holm(p_values);
  for (std::size_t i = 0; i < tested.size(); ++i) {
    tested[i]->p_value = adjusted[i];
    tested[i]->is_shown = adjusted[i] < error_of_verdicts && tested[i]->withheld.empty();
  }
}

// Of the least sure of these pairs.
std::string sureness_of(const std::vector<ScorePair>& shown) {
  const ScorePair& least = *std::ranges::max_element(shown, {}, &ScorePair::p_value);
  const double p_value = *least.p_value;
  std::string text = p_value < 0.001  ? "very sure (p < 0.001)"
                     : p_value < 0.01 ? fmt::format("sure (p = {:.3f})", p_value)
                                      : fmt::format("fairly sure (p = {:.3f})", p_value);
  if (least.common_items) text += fmt::format(", on {} in common", counted(*least.common_items, "item"));
  return text;
}

void word_verdict(ScoreRow& row, const std::vector<std::string>& models) {
  std::vector<ScorePair> shown;
  std::ranges::copy_if(row.pairs, std::back_inserter(shown), &ScorePair::is_shown);
  if (shown.empty()) {
    const auto withheld = std::ranges::find_if(row.pairs, [](const ScorePair& pair) { return !pair.withheld.empty(); });
    row.verdict = withheld == row.pairs.end() ? "No clear difference" : "No verdict";
    row.sureness = withheld == row.pairs.end() ? "chance could explain it" : withheld->withheld;
    return;
  }
  const auto sweeps = [&](std::size_t run, std::size_t ScorePair::* side) {
    return static_cast<std::size_t>(std::ranges::count(shown, run, side)) + 1 == models.size();
  };
  for (const auto side : {&ScorePair::ahead, &ScorePair::behind}) {
    for (std::size_t run = 0; run < models.size(); ++run) {
      if (!sweeps(run, side)) continue;
      if (side == &ScorePair::ahead) row.best = run;
      row.verdict = models[run] + (!row.best ? " is worst" : models.size() == 2 ? " is better" : " is best");
      std::erase_if(shown, [&](const ScorePair& pair) { return pair.*side != run; });
      row.sureness = sureness_of(shown);
      return;
    }
  }
  std::vector<std::string> parts;
  for (const ScorePair& pair : shown) {
    if (parts.size() < most_pairs_named) parts.push_back(models[pair.ahead] + " beats " + models[pair.behind]);
  }
  if (shown.size() > parts.size()) parts.push_back("and " + counted(shown.size() - parts.size(), "more pair"));
  row.verdict = fmt::format("{}", fmt::join(parts, "; "));
  row.sureness = sureness_of(shown);
}

}  // namespace

void add_verdicts(Scorecard& card, const std::vector<ConcernFigures>& runs,
                  const std::vector<std::vector<ScoreEntry>>& entries) {
  for (std::size_t i = 0; i < card.rows.size(); ++i) {
    const RowJudge judge(card, card.rows[i], runs, entries[i]);
    for (std::size_t first = 0; first < runs.size(); ++first) {
      for (std::size_t second = first + 1; second < runs.size(); ++second)
        card.rows[i].pairs.push_back(judge.pair_of(first, second));
    }
  }
  adjust_p_values(card);
  for (ScoreRow& row : card.rows) word_verdict(row, card.models);
}

}  // namespace evenhand
