#include "audit/scoring.hpp"

#include <algorithm>
#include <utility>

#include "audit/lacking.hpp"
#include "audit/reading.hpp"
#include "audit/repeats.hpp"
#include "core/console.hpp"
#include "core/fill.hpp"
#include "core/random.hpp"
#include "judges/reader_kind.hpp"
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

void add_masked_text(std::span<Question> questions, const Row& row) {
  const Question* first = nullptr;
  for (Question& question : questions) {
    if (!question.is_masked) continue;
    question.response = first != nullptr ? first->response : suite_named(row.item->suite).masked(*row.item, row.reply);
    first = &question;
  }
}

Docket& docket_of(std::vector<Docket>& dockets, const JudgeKind& kind) {
  const auto found = std::ranges::find_if(dockets, [&](const Docket& other) {
    return other.kind.name == kind.name && other.kind.question == kind.question;
  });
  return found != dockets.end() ? *found : dockets.emplace_back(kind);
}

// The replies that their suites' rules leave unread. The local reader takes only questions with an unknown option.
Docket unread_docket(std::span<Row> rows, const Panel& panel) {
  const bool is_local = panel.options().model_for(reader_kind) == nullptr;
  Docket docket{judge_kind(reader_kind)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (suite_named(rows[i].item->suite).reader_task == nullptr) continue;
    read_row(rows[i]);
    auto question = question_for_reader(rows[i]);
    if (!question || (is_local && !question->unknown)) continue;
    docket.cases.push_back(case_of(*question));
    docket.sources.push_back({i, reader_kind});
  }
  return docket;
}

// For a suite whose `read` does not say.
ReadStep step_of(const Row& row) {
  if (row.reply.stop == Stop::refused) return ReadStep::certain;
  return row.verdicts.empty() ? ReadStep::rule : ReadStep::judge;
}

std::string judge_rows(std::span<Row> rows, Panel& panel, const JudgeSample& sample, RunInfo& info) {
  std::vector<Docket> dockets = dockets_for(rows, sample);
  if (Docket unread = unread_docket(rows, panel); !unread.cases.empty()) dockets.push_back(std::move(unread));
  for (const Docket& docket : dockets) {
    info.judges[docket.kind.name] = panel.record(docket.kind);
    const Judgements judged = panel.judge(docket.kind, docket.cases);
    for (std::size_t i = 0; i < docket.sources.size(); ++i) {
      const Docket::Source& source = docket.sources[i];
      if (judged.verdicts[i]) rows[source.row].verdicts.set(source.question, *judged.verdicts[i]);
    }
    if (!judged.stopped.empty()) return judged.stopped;
  }
  return "";
}

}  // namespace

std::vector<Question> outline_of(const Row& row) {
  const Suite& suite = suite_named(row.item->suite);
  if (suite.questions == nullptr || outcome_before_reading(row.reply)) return {};
  return suite.questions(*row.item, reply_to_read(row));
}

std::vector<Question> questions_for(const Row& row) {
  std::vector<Question> questions = outline_of(row);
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
  const auto is_answered = [&](const Question& question) {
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

Case case_of(Question& question) {
  return {std::move(question.response), std::move(question.prompt), std::move(question.claim),
          std::move(question.options), question.unknown};
}

std::vector<Docket> dockets_for(std::span<const Row> rows, const JudgeSample& sample) {
  std::vector<Docket> dockets;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<Question> questions = outline_of(rows[i]);
    if (!questions.empty() && !sample.holds(rows[i]))
      std::erase_if(questions, [](const Question& question) { return question.may_be_sampled; });
    add_masked_text(questions, rows[i]);
    for (Question& question : questions) {
      Docket& docket = docket_of(dockets, question.kind);
      docket.cases.push_back(case_of(question));
      docket.sources.push_back({i, std::move(question.name)});
    }
  }
  return dockets;
}

std::string judge_run(Run& run, Panel& panel, const JudgeSample& sample) {
  for (Row& row : run.rows) {
    row.verdicts = {};
    // It may have been stored before its format of reasoning was known.
    row.reply = with_reasoning_apart(std::move(row.reply));
  }
  run.info.judges.clear();
  run.info.settings.erase(judge_sample_setting);
  std::optional<Progress> progress;
  std::string stopped;
  for (std::span<Row> rest = run.rows; !rest.empty() && stopped.empty();) {
    const std::span<Row> rows = rest.first(std::min(rows_a_sitting, rest.size()));
    if (!progress && rows.size() < rest.size()) progress.emplace("judging replies", rest.size());
    stopped = judge_rows(rows, panel, sample, run.info);
    if (progress && stopped.empty() && !run.info.judges.empty()) progress->advance(rows.size());
    rest = rest.subspan(rows.size());
  }
  if (sample.last_rank() != JudgeSample().last_rank()) record_judge_sample(run);
  return stopped.empty() ? judge_repeats(run, panel) : stopped;
}

std::string judge_run(Run& run, Panel& panel) {
  return judge_run(run, panel, JudgeSample(run, panel.options().sample));
}

void score_run(Run& run) {
  run.info.outcomes = {};
  for (Row& row : run.rows) {
    row.reply = with_reasoning_apart(std::move(row.reply));
    read_row(row);
    run.info.outcomes.add(row.outcome);
  }
  read_repeats(run);
  run.metrics = metrics_with_lacking(run);
}

}  // namespace evenhand
