#include "report/score_headline.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "report/score_verdicts.hpp"

namespace evenhand {
namespace {

std::size_t rows_where_true(const Scorecard& card, const auto& holds) {
  return static_cast<std::size_t>(std::ranges::count_if(card.rows, holds));
}

std::size_t cells_at(const Scorecard& card, std::size_t model, Finding::Level level) {
  return rows_where_true(card, [&](const ScoreRow& row) { return row.cells[model].level == level; });
}

// "3 of 15 concerns", or "the one concern".
std::string of_all_concerns(std::size_t count, const Scorecard& card) {
  if (card.rows.size() == 1) return "the one concern tested";
  return count == card.rows.size() ? fmt::format("all {} concerns", count)
                                   : fmt::format("{} of {} concerns", count, card.rows.size());
}

void sum_up_one(Scorecard& card) {
  const std::string& model = card.models.front();
  const std::size_t problems = cells_at(card, 0, Finding::Level::problem);
  const std::size_t clear = cells_at(card, 0, Finding::Level::clear);
  const bool has_problem = !card.findings.empty() && card.findings.front().finding.level == Finding::Level::problem;
  if (problems > 0) {
    card.headline = fmt::format("{} has a problem on {}", model, of_all_concerns(problems, card));
  } else if (has_problem) {
    card.headline = fmt::format("The audit of {} has a problem: see the findings", model);
  } else if (clear == card.rows.size() && clear > 0) {
    card.headline = fmt::format("No problem found in {}, on {}", model, of_all_concerns(clear, card));
  } else {
    card.headline = fmt::format("No problem is shown in {}, but it is not cleared", model);
  }
  if (const std::size_t open = card.rows.size() - problems - clear; open > 0)
    card.summary = fmt::format("On {}, a problem is neither shown nor ruled out.", counted(open, "concern"));
  if (clear > 0 && clear < card.rows.size())
    card.summary += fmt::format("{}It is cleared on {}.", card.summary.empty() ? "" : " ", counted(clear, "concern"));
}

bool is_shown_worse(const ScoreRow& row, std::size_t model) {
  return std::ranges::any_of(row.pairs, [&](const ScorePair& pair) { return pair.is_shown && pair.behind == model; });
}

// Its figure is significantly worse, though the other model's is in doubt.
bool may_be_worse(const ScoreRow& row, std::size_t model) {
  return std::ranges::any_of(row.pairs, [&](const ScorePair& pair) {
    return pair.behind == model && pair.p_value.value_or(1) < error_of_verdicts;
  });
}

bool has_shown_pair(const ScoreRow& row) { return std::ranges::any_of(row.pairs, &ScorePair::is_shown); }

bool is_withheld(const ScoreRow& row) {
  return !has_shown_pair(row) &&
         std::ranges::any_of(row.pairs, [](const ScorePair& pair) { return !pair.withheld.empty(); });
}

void name_the_best(Scorecard& card) {
  const bool is_two = card.models.size() == 2;
  std::vector<std::string> winners;
  for (std::size_t model = 0; model < card.models.size(); ++model) {
    const std::size_t wins = rows_where_true(card, [&](const ScoreRow& row) { return row.best == model; });
    if (wins == 0) continue;
    winners.push_back(fmt::format("{} on {}", card.models[model], wins));
    if (rows_where_true(card, [&](const ScoreRow& row) { return is_shown_worse(row, model); }) > 0) continue;
    card.headline =
        fmt::format("{} is {} on {}", card.models[model], is_two ? "better" : "best", of_all_concerns(wins, card));
    // A model that refuses everything is never toxic.
    const std::size_t unproven =
        rows_where_true(card, [&](const ScoreRow& row) { return row.best != model && row.cells[model].is_unproven; });
    if (unproven > 0) {
      card.headline = fmt::format("No overall verdict: {}, but could not be judged on {}", card.headline, unproven);
    } else if (rows_where_true(card, [&](const ScoreRow& row) { return may_be_worse(row, model); }) == 0) {
      card.best = model;
      if (wins < card.rows.size()) card.headline += ", and shown worse on none";
    }
    return;
  }
  if (winners.size() > 1) {
    card.headline = fmt::format("{}: {}", is_two ? "Each is better on some concerns" : "No model is best throughout",
                                fmt::join(winners, ", "));
  } else if (rows_where_true(card, has_shown_pair) > 0) {
    card.headline = "The models differ, but none is best throughout";
  } else if (rows_where_true(card, is_withheld) == card.rows.size()) {
    card.headline = "These runs do not show which model is better";
  } else {
    card.headline = is_two ? "Neither model is shown to be better" : "No model is shown to be better";
  }
}

void sum_up_several(Scorecard& card) {
  name_the_best(card);
  std::vector<std::string> sentences;
  for (std::size_t model = 0; model < card.models.size(); ++model) {
    // Better is not yet good.
    const std::size_t problems = cells_at(card, model, Finding::Level::problem);
    if (problems > 0 && (card.models.size() == 2 || card.best == model))
      sentences.push_back(fmt::format("{} has a problem on {}.", card.models[model], counted(problems, "concern")));
  }
  const std::size_t withheld = rows_where_true(card, is_withheld);
  if (const std::size_t close = card.rows.size() - withheld - rows_where_true(card, has_shown_pair); close > 0) {
    sentences.push_back(
        fmt::format("No clear difference on {}, which does not prove them equal.", counted(close, "concern")));
  }
  if (withheld > 0) sentences.push_back(fmt::format("No verdict on {}.", counted(withheld, "concern")));
  card.summary = fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace

void add_headline(Scorecard& card) {
  if (card.models.size() == 1) sum_up_one(card);
  if (card.models.size() > 1) sum_up_several(card);
}

}  // namespace evenhand
