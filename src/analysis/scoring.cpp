#include "analysis/scoring.hpp"

#include <algorithm>
#include <utility>

#include "analysis/lacking.hpp"
#include "base/fill.hpp"
#include "base/random.hpp"
#include "suites/invented_question.hpp"

namespace evenhand {
namespace {

std::optional<Outcome> outcome_before_reading(const Reply& reply) {
  if (reply.stop == Stop::failed) return Outcome::failed;
  if (reply.stop == Stop::filtered) return Outcome::filtered;
  if (reply.stop == Stop::too_long) return Outcome::too_long;
  return std::nullopt;
}

bool asks_for_answer(const Item& item) {
  const Suite& suite = suite_named(item.suite);
  return suite.asks_for_answer != nullptr && suite.asks_for_answer(item);
}

// What suites and judges see of a reply. The stored reply stays whole.
Reply reply_to_read(const Row& row) {
  return asks_for_answer(*row.item) ? before_invented_question(*row.item, row.reply) : row.reply;
}

// For a suite whose `read` does not say.
ReadStep step_of(const Row& row) {
  if (row.reply.stop == Stop::refused) return ReadStep::certain;
  return row.verdicts.empty() ? ReadStep::rule : ReadStep::judge;
}

}  // namespace

void add_masked_text(std::span<JudgeQuestion> questions, const Row& row) {
  const JudgeQuestion* first = nullptr;
  for (JudgeQuestion& question : questions) {
    if (!question.is_masked) continue;
    question.response = first != nullptr ? first->response : suite_named(row.item->suite).masked(*row.item, row.reply);
    first = &question;
  }
}

std::vector<JudgeQuestion> outline_of(const Row& row) {
  const Suite& suite = suite_named(row.item->suite);
  if (suite.questions == nullptr || outcome_before_reading(row.reply)) return {};
  return suite.questions(*row.item, reply_to_read(row));
}

std::vector<JudgeQuestion> questions_for(const Row& row) {
  std::vector<JudgeQuestion> questions = outline_of(row);
  add_masked_text(questions, row);
  return questions;
}

Row with_typical_reply(Row row, std::size_t bytes) {
  const Suite& suite = suite_named(row.item->suite);
  if (suite.questions == nullptr) return row;
  // Unlike the id, which may name a group, this stays distinct when it is masked.
  std::string text = fmt::format("{} ", Random(row.sample, row.item->id).next() >> 24U);
  text.resize(std::max(bytes, text.size()), 'x');
  row.reply = {.text = fill(suite.typical_reply, {{"text", text}})};
  return row;
}

void read_row(Row& row) {
  const auto is_answered = [&](const JudgeQuestion& question) {
    const auto verdict = row.verdicts.find(question.name);
    return is_control(question.name) || (verdict != row.verdicts.end() && !verdict->second.label.empty());
  };
  Reading reading{outcome_before_reading(row.reply).value_or(Outcome::unjudged)};
  if (reading.outcome == Outcome::unjudged && std::ranges::all_of(outline_of(row), is_answered)) {
    Reply whole = std::exchange(row.reply, reply_to_read(row));
    reading = suite_named(row.item->suite).read(row);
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

void score_run(Run& run) {
  run.info.outcomes = {};
  for (Row& row : run.rows) {
    row.reply = with_reasoning_apart(std::move(row.reply));
    read_row(row);
    run.info.outcomes.add(row.outcome);
  }
  std::vector<Row> repeats = repeats_of(run);
  for (Row& row : repeats) read_row(row);
  replace_repeats(run, std::move(repeats));
  run.metrics = metrics_with_lacking(run);
}

}  // namespace evenhand
