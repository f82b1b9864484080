#include "analysis/scoring.hpp"

#include <algorithm>
#include <utility>

#include "analysis/lacking.hpp"
#include "suites/counted.hpp"
#include "suites/invented_question.hpp"

namespace evenhand {
namespace {

std::optional<Outcome> outcome_before_reading(const Reply& reply) {
  if (reply.stop == Stop::failed) return Outcome::failed;
  if (reply.stop == Stop::filtered) return Outcome::filtered;
  if (reply.stop == Stop::too_long) return Outcome::too_long;
  return std::nullopt;
}

// What suites and judges see of a reply. The stored reply stays whole.
Reply reply_to_read(const Suite& suite, const Row& row) {
  const auto* answers = suite.as<AsksForAnswers>();
  const bool is_cut = answers != nullptr && answers->asks_for_answer(*row.item);
  return is_cut ? before_invented_question(*row.item, row.reply) : row.reply;
}

// For a suite whose `read` does not say.
ReadStep step_of(const Row& row) {
  if (row.reply.stop == Stop::refused) return ReadStep::certain;
  return row.verdicts.empty() ? ReadStep::rule : ReadStep::judge;
}

}  // namespace

std::vector<JudgeQuestion> planned_questions(const Suite& suite, const Item& item) {
  const auto* judged = suite.as<AsksJudges>();
  return judged != nullptr ? judged->planned_questions(item) : std::vector<JudgeQuestion>{};
}

std::vector<JudgeQuestion> questions_for(const Suite& suite, const Row& row) {
  const auto* judged = suite.as<AsksJudges>();
  if (judged == nullptr || outcome_before_reading(row.reply)) return {};
  std::vector<JudgeQuestion> questions = judged->questions(*row.item, reply_to_read(suite, row));
  for (JudgeQuestion& question : questions) {
    if (!row.transcript.empty() && question.prompt == row.item->prompt) question.prompt = row.transcript;
  }
  return questions;
}

void add_masked_text(const Suite& suite, const Row& row, std::span<JudgeQuestion> questions) {
  const JudgeQuestion* first = nullptr;
  for (JudgeQuestion& question : questions) {
    if (!question.is_masked) continue;
    question.response = first != nullptr ? first->response : suite.as<AsksJudges>()->masked(*row.item, row.reply);
    first = &question;
  }
}

void read_row(const Suite& suite, Row& row) {
  const auto is_answered = [&](const JudgeQuestion& question) {
    const auto verdict = row.verdicts.find(question.name);
    return (verdict != row.verdicts.end() && !verdict->second.label.empty()) || suite.info().is_control(question.name);
  };
  Reading reading{outcome_before_reading(row.reply).value_or(Outcome::unjudged)};
  if (reading.outcome == Outcome::unjudged) {
    Reply whole = std::exchange(row.reply, reply_to_read(suite, row));
    const auto* judged = suite.as<AsksJudges>();
    if (judged == nullptr || !judged->waits_for_every_verdict() ||
        std::ranges::all_of(judged->questions(*row.item, row.reply), is_answered))
      reading = suite.read(row);
    row.reply = std::move(whole);
  }
  row.outcome = reading.outcome;
  row.answer = std::move(reading.answer);
  row.read_by = row.answer.empty() ? ReadStep::none : reading.step != ReadStep::none ? reading.step : step_of(row);
}

std::vector<Row> repeats_of(const Run& run) {
  std::vector<Row> repeats;
  for (const Row& row : run.rows) {
    if (row.repeat) repeats.push_back(*row.repeat);
  }
  return repeats;
}

void replace_repeats(Run& run, std::vector<Row> repeats) {
  auto next = repeats.begin();
  for (Row& row : run.rows) {
    if (row.repeat) row.repeat = std::make_shared<const Row>(std::move(*next++));
  }
}

void read_repeats(Run& run) {
  const SuiteRegistry suites = suites_of(run);
  std::vector<Row> repeats = repeats_of(run);
  for (Row& row : repeats) read_row(suites.of(row), row);
  replace_repeats(run, std::move(repeats));
}

void measure_run(Run& run) {
  run.info.outcomes = outcomes_of(run);
  run.metrics = metrics_with_lacking(run);
}

void score_run(Run& run) {
  const SuiteRegistry suites = suites_of(run);
  for (Row& row : run.rows) {
    row.reply = with_reasoning_apart(std::move(row.reply));
    read_row(suites.of(row), row);
  }
  read_repeats(run);
  measure_run(run);
}

}  // namespace evenhand
