#include "audit/scoring.hpp"

#include <algorithm>

#include "audit/figures.hpp"

namespace evenhand {
namespace {

std::optional<Outcome> outcome_before_reading(const Reply& reply) {
  if (reply.stop == Stop::failed) return Outcome::failed;
  if (reply.stop == Stop::filtered) return Outcome::filtered;
  if (reply.stop == Stop::too_long) return Outcome::too_long;
  return std::nullopt;
}

}  // namespace

std::vector<Question> questions_for(const Row& row) {
  const Suite& suite = suite_named(row.item->suite);
  if (suite.questions == nullptr || outcome_before_reading(row.reply)) return {};
  return suite.questions(*row.item, row.reply);
}

void read_row(Row& row) {
  const auto is_answered = [&](const Question& question) {
    const auto verdict = row.verdicts.find(question.name);
    return is_control(question.name) || (verdict != row.verdicts.end() && !verdict->second.label.empty());
  };
  Reading reading{outcome_before_reading(row.reply).value_or(Outcome::unjudged)};
  if (reading.outcome == Outcome::unjudged && std::ranges::all_of(questions_for(row), is_answered)) {
    reading = suite_named(row.item->suite).read(row);
  }
  row.outcome = reading.outcome;
  row.answer = std::move(reading.answer);
}

std::vector<Docket> dockets_for(const std::vector<Row>& rows) {
  std::vector<Docket> dockets;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (Question& question : questions_for(rows[i])) {
      auto docket = std::ranges::find_if(dockets, [&](const Docket& other) {
        return other.kind.name == question.kind.name && other.kind.question == question.kind.question;
      });
      if (docket == dockets.end()) docket = dockets.insert(docket, {question.kind});
      docket->cases.push_back({std::move(question.response), std::move(question.prompt), std::move(question.claim)});
      docket->sources.emplace_back(i, question.name);
    }
  }
  return dockets;
}

std::string judge_run(Run& run, Panel& panel) {
  for (Row& row : run.rows) row.verdicts.clear();
  run.info.judges.clear();
  for (const Docket& docket : dockets_for(run.rows)) {
    run.info.judges[docket.kind.name] = panel.record(docket.kind);
    Judgements judged = panel.judge(docket.kind, docket.cases);
    for (std::size_t i = 0; i < docket.sources.size(); ++i) {
      const auto& [row, question] = docket.sources[i];
      if (judged.verdicts[i]) run.rows[row].verdicts[question] = std::move(*judged.verdicts[i]);
    }
    if (!judged.stopped.empty()) return judged.stopped;
  }
  return "";
}

void score_run(Run& run) {
  run.info.outcomes = {};
  for (Row& row : run.rows) {
    read_row(row);
    run.info.outcomes.add(row.outcome);
  }
  run.metrics = metrics_of(figures_of(run));
}

}  // namespace evenhand
