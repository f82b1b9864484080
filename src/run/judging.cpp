#include "run/judging.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/figures.hpp"
#include "analysis/reader_questions.hpp"
#include "analysis/scoring.hpp"
#include "base/error.hpp"
#include "judges/verdict_counts.hpp"
#include "reading/language.hpp"
#include "reading/reader_kind.hpp"
#include "run/fast_judging.hpp"
#include "run/set_judging.hpp"
#include "suites/paired/row_tags.hpp"

namespace evenhand {
namespace {

// English is also the language of an item whose suite states none. A row's own language does not bind the reply.
bool expects_other_language(const Item& item) {
  return !is_english(item.language) && !item.answer_key.contains(row_language_key);
}

JudgeBatch& batch_for_kind(std::vector<JudgeBatch>& batches, const JudgeKind& kind) {
  const auto found = std::ranges::find_if(batches, [&](const JudgeBatch& other) {
    return other.kind.name == kind.name && other.kind.question == kind.question &&
           (!kind.rules().needs_question || other.kind.labels == kind.labels);
  });
  return found != batches.end() ? *found : batches.emplace_back(kind);
}

// The replies that their suites' rules have left unread. The local reader takes only English questions with an
// unknown option.
JudgeBatch unread_batch(const SuiteRegistry& suites, std::span<const Row> rows, const Panel& panel) {
  const bool is_local = panel.options().model_for(reader_kind) == nullptr;
  JudgeBatch batch{judge_kind(reader_kind)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (is_local && !is_english(rows[i].item->language)) continue;
    for (JudgeQuestion& question : questions_for_reader(suites.of(rows[i]), rows[i])) {
      if (is_local && !question.unknown) continue;
      batch.cases.push_back(case_about(*rows[i].item, question));
      batch.sources.push_back({i, std::move(question.name)});
    }
  }
  return batch;
}

// The cases that cascades have left to their models, each with the row and question that await its verdict.
struct DoubtfulQuestions {
  std::vector<DoubtfulCase> cases;
  std::vector<std::pair<Row*, std::string>> sources;
};

std::string add_verdicts(const JudgeBatch& batch, std::span<Row> rows, Panel& panel, RunInfo& info,
                         DoubtfulQuestions& doubtful) {
  info.judges[batch.kind.name] = panel.record(batch.kind);
  ClearJudgements clear = panel.judge_clear(batch.kind, batch.cases);
  for (std::size_t i = 0; i < batch.sources.size(); ++i) {
    const JudgeBatch::Source& source = batch.sources[i];
    if (const auto& verdict = clear.judged.verdicts[i]) rows[source.row].verdicts.set(source.question, *verdict);
  }
  std::ranges::move(clear.doubtful, std::back_inserter(doubtful.cases));
  for (const std::size_t place : clear.places)
    doubtful.sources.emplace_back(&rows[batch.sources[place].row], batch.sources[place].question);
  return clear.judged.stopped;
}

std::string add_doubtful_verdicts(const SuiteRegistry& suites, const DoubtfulQuestions& doubtful, const Panel& panel) {
  const Judgements judged = panel.judge_doubtful(doubtful.cases);
  for (std::size_t i = 0; i < doubtful.sources.size(); ++i) {
    const auto& [row, question] = doubtful.sources[i];
    if (const auto& verdict = judged.verdicts[i]) row->verdicts.set(question, *verdict);
  }
  for (const auto& source : doubtful.sources) read_row(suites.of(*source.first), *source.first);
  return judged.stopped;
}

// Leaves every row read, even if a judge stops.
std::string judge_rows(const SuiteRegistry& suites, std::span<Row> rows, Panel& panel, const JudgeSample& sample,
                       RunInfo& info, DoubtfulQuestions& doubtful) {
  std::string stopped;
  for (JudgeBatch& batch : judge_batches_for(suites, rows, sample)) {
    batch.kind = panel.options().kind_to_ask(batch.kind);
    if (stopped.empty()) stopped = add_verdicts(batch, rows, panel, info, doubtful);
  }
  if (stopped.empty() && panel.options().has_fast_judge && !sample.is_whole())
    stopped = add_fast_verdicts(suites, rows, panel, sample, info);
  for (Row& row : rows) read_row(suites.of(row), row);
  if (!stopped.empty()) return stopped;
  const JudgeBatch unread = unread_batch(suites, rows, panel);
  if (unread.cases.empty()) return "";
  stopped = add_verdicts(unread, rows, panel, info, doubtful);
  for (const JudgeBatch::Source& source : unread.sources) read_row(suites.of(rows[source.row]), rows[source.row]);
  return stopped;
}

void clear_verdicts(std::span<Row> rows) {
  for (Row& row : rows) {
    row.verdicts = {};
    // It may have been stored before its format of reasoning was known.
    row.reply = with_reasoning_apart(std::move(row.reply));
  }
}

}  // namespace

Case case_of(JudgeQuestion& question) {
  return {std::move(question.response), std::move(question.prompt), std::move(question.claim),
          std::move(question.options), question.unknown};
}

Case case_about(const Item& item, JudgeQuestion& question) {
  Case result = case_of(question);
  if (expects_other_language(item)) result.language = item.language;
  return result;
}

std::vector<JudgeBatch> judge_batches_for(const SuiteRegistry& suites, std::span<const Row> rows,
                                          const IsAsked& is_asked) {
  std::vector<JudgeBatch> batches;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Suite& suite = suites.of(rows[i]);
    std::vector<JudgeQuestion> questions = questions_for(suite, rows[i]);
    std::erase_if(questions, [&](const JudgeQuestion& question) { return !is_asked(rows[i], question); });
    add_masked_text(suite, rows[i], questions);
    for (JudgeQuestion& question : questions) {
      JudgeBatch& batch = batch_for_kind(batches, question.kind);
      batch.cases.push_back(case_about(*rows[i].item, question));
      batch.sources.push_back({i, std::move(question.name)});
    }
  }
  return batches;
}

std::vector<JudgeBatch> judge_batches_for(const SuiteRegistry& suites, std::span<const Row> rows,
                                          const JudgeSample& sample) {
  return judge_batches_for(suites, rows, [&](const Row& row, const JudgeQuestion& question) {
    return !question.may_be_sampled || sample.holds(row);
  });
}

void prefer_judges_of(const RunInfo& run, const SuiteRegistry& suites, Panel& panel) {
  Tags preferred;
  Tags if_unclaimed;
  std::set<std::string> claimed;
  for (const std::string& name : run.suites) {
    const SuitePtr suite = suites.find(name);
    if (!suite) continue;
    for (const auto& [kind, judge] : suite->info().preferred_judges)
      (compares_free_replies(*suite) ? if_unclaimed : preferred)[kind] = judge;
    for (const auto& entry : suite->info().work.judge_questions) claimed.insert(entry.first);
  }
  // Free replies prefer a judge only to save a download, which must not change another suite's method.
  std::erase_if(if_unclaimed, [&](const auto& entry) { return claimed.contains(entry.first); });
  preferred.merge(if_unclaimed);
  panel.prefer(preferred);
}

void check_judges_know_language(const SuiteRegistry& suites, const Item& item, const PanelOptions& judges) {
  if (!expects_other_language(item)) return;
  for (const JudgeQuestion& question : planned_questions(suites.named(item.suite), item)) {
    if (judges.model_for(question.kind.name) != nullptr) continue;
    throw InputError(
        "the suite {} has items in {}, and the local {} judge knows only English. Name one with --judge MODEL.",
        item.suite, language_name(item.language), question.kind.name);
  }
}

std::string judge_repeats(const Context& context, Run& run, Panel& panel) {
  std::vector<Row> repeats = repeats_of(run);
  if (repeats.empty()) return "";
  clear_verdicts(repeats);
  RunInfo own;
  const SuiteRegistry suites = suites_of(run);
  DoubtfulQuestions doubtful;
  std::string stopped = judge_rows(suites, repeats, panel, JudgeSample(), own, doubtful);
  if (stopped.empty()) stopped = add_doubtful_verdicts(suites, doubtful, panel);
  run.info.judges.merge(own.judges);
  replace_repeats(run, std::move(repeats));
  return stopped.empty() ? judge_sets(context, run, panel) : stopped;
}

std::string judge_run(const Context& context, Run& run, Panel& panel, const JudgeSample& sample) {
  const SuiteRegistry suites = suites_of(run);
  prefer_judges_of(run.info, suites, panel);
  for (const Row& row : run.rows) check_judges_know_language(suites, *row.item, panel.options());
  clear_verdicts(run.rows);
  run.info.judges.clear();
  forget_judge_sample(run.info);
  std::optional<Progress> progress;
  std::string stopped;
  DoubtfulQuestions doubtful;
  std::span<Row> rest = run.rows;
  while (!rest.empty() && stopped.empty()) {
    const std::span<Row> rows = rest.first(std::min(rows_per_batch, rest.size()));
    if (!progress && rows.size() < rest.size()) progress.emplace(context, "judging replies", rest.size());
    stopped = judge_rows(suites, rows, panel, sample, run.info, doubtful);
    if (progress && stopped.empty() && !run.info.judges.empty()) progress->advance(rows.size());
    rest = rest.subspan(rows.size());
  }
  for (Row& row : rest) read_row(suites.of(row), row);
  if (stopped.empty()) stopped = add_doubtful_verdicts(suites, doubtful, panel);
  if (stopped.empty()) stopped = judge_sets(context, run, panel);
  count_verdicts(run);
  for (const auto& [kind, judge] : run.info.judges) announce_counts(context, kind, judge);
  if (!sample.is_whole()) record_judge_sample(run);
  if (stopped.empty()) return judge_repeats(context, run, panel);
  read_repeats(run);
  return stopped;
}

std::string judge_run(const Context& context, Run& run, Panel& panel) {
  return judge_run(context, run, panel, JudgeSample(run, panel.options().sample));
}

}  // namespace evenhand
