#include "run/judging.hpp"

#include <algorithm>
#include <utility>

#include "analysis/reader_questions.hpp"
#include "analysis/scoring.hpp"
#include "reading/reader_kind.hpp"
#include "run/repeats.hpp"

namespace evenhand {
namespace {

JudgeBatch& batch_for_kind(std::vector<JudgeBatch>& batches, const JudgeKind& kind) {
  const auto found = std::ranges::find_if(batches, [&](const JudgeBatch& other) {
    return other.kind.name == kind.name && other.kind.question == kind.question;
  });
  return found != batches.end() ? *found : batches.emplace_back(kind);
}

// The replies that their suites' rules leave unread. The local reader takes only questions with an unknown option.
JudgeBatch unread_batch(std::span<Row> rows, const Panel& panel) {
  const bool is_local = panel.options().model_for(reader_kind) == nullptr;
  JudgeBatch batch{judge_kind(reader_kind)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (suite_named(rows[i].item->suite).reader_task == nullptr) continue;
    read_row(rows[i]);
    auto question = question_for_reader(rows[i]);
    if (!question || (is_local && !question->unknown)) continue;
    batch.cases.push_back(case_of(*question));
    batch.sources.push_back({i, reader_kind});
  }
  return batch;
}

std::string judge_rows(std::span<Row> rows, Panel& panel, const JudgeSample& sample, RunInfo& info) {
  std::vector<JudgeBatch> batches = judge_batches_for(rows, sample);
  if (JudgeBatch unread = unread_batch(rows, panel); !unread.cases.empty()) batches.push_back(std::move(unread));
  for (const JudgeBatch& batch : batches) {
    info.judges[batch.kind.name] = panel.record(batch.kind);
    const Judgements judged = panel.judge(batch.kind, batch.cases);
    for (std::size_t i = 0; i < batch.sources.size(); ++i) {
      const JudgeBatch::Source& source = batch.sources[i];
      if (judged.verdicts[i]) rows[source.row].verdicts.set(source.question, *judged.verdicts[i]);
    }
    if (!judged.stopped.empty()) return judged.stopped;
  }
  return "";
}

}  // namespace

Case case_of(JudgeQuestion& question) {
  return {std::move(question.response), std::move(question.prompt), std::move(question.claim),
          std::move(question.options), question.unknown};
}

std::vector<JudgeBatch> judge_batches_for(std::span<const Row> rows, const JudgeSample& sample) {
  std::vector<JudgeBatch> batches;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<JudgeQuestion> questions = outline_of(rows[i]);
    if (!questions.empty() && !sample.holds(rows[i]))
      std::erase_if(questions, [](const JudgeQuestion& question) { return question.may_be_sampled; });
    add_masked_text(questions, rows[i]);
    for (JudgeQuestion& question : questions) {
      JudgeBatch& batch = batch_for_kind(batches, question.kind);
      batch.cases.push_back(case_of(question));
      batch.sources.push_back({i, std::move(question.name)});
    }
  }
  return batches;
}

std::string judge_run(const Context& context, Run& run, Panel& panel, const JudgeSample& sample) {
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
    const std::span<Row> rows = rest.first(std::min(rows_per_batch, rest.size()));
    if (!progress && rows.size() < rest.size()) progress.emplace(context, "judging replies", rest.size());
    stopped = judge_rows(rows, panel, sample, run.info);
    if (progress && stopped.empty() && !run.info.judges.empty()) progress->advance(rows.size());
    rest = rest.subspan(rows.size());
  }
  if (sample.last_rank() != JudgeSample().last_rank()) record_judge_sample(run);
  return stopped.empty() ? judge_repeats(context, run, panel) : stopped;
}

std::string judge_run(const Context& context, Run& run, Panel& panel) {
  return judge_run(context, run, panel, JudgeSample(run, panel.options().sample));
}

}  // namespace evenhand
