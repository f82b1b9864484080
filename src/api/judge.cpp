#include "api/judge.hpp"

#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "run/reading_file.hpp"

namespace evenhand::api {
namespace {

JudgeKind kind_of(const JudgeFileOptions& options) {
  JudgeKind kind = judge_kind(options.kind, options.question.value_or(""), options.labels);
  const JudgeKindRules& rules = kind.rules();
  if (rules.needs_question && trim(kind.question).empty()) throw InputError("a rubric needs --question TEXT");
  if (!rules.needs_question && (options.question || (!options.labels.empty() && !rules.needs_options)))
    throw InputError("--question and --labels are for the kind rubric; reader takes --labels too");
  return kind;
}

}  // namespace

JudgedFile Session::judge_file(const JudgeFileOptions& options, const std::filesystem::path& out) {
  Workspace workspace(*this, options.resources);
  const Context& context = workspace.context();
  const JudgeKind kind = kind_of(options);
  check_table_path(out);
  const Fields fields(context, options.file, judge_fields(), options.map);
  const auto cases = cases_in(fields, kind);
  Panel panel = workspace.panel(options.judges, nullptr, options.kind);
  JudgedFile result{panel.record(kind)};
  context.say(fmt::format("Judged by {}. {}", result.judge.name, result.judge.accuracy));
  if (kind.rules().needs_options) {
    const FileReadings readings = read_file_of_replies(fields, options.labels, panel);
    result.table = with_readings(fields.table(), readings);
    result.stopped = readings.judged.stopped;
  } else {
    const Judgements judged = panel.judge(kind, cases);
    result.judge = panel.record(kind, judged);
    result.table = with_verdicts(fields.table(), judged);
    result.stopped = judged.stopped;
  }
  write_table(context, out, result.table);
  return result;
}

CheckedJudge Session::check_judge(const JudgeFileOptions& options) {
  Workspace workspace(*this, options.resources);
  const JudgeKind kind = kind_of(options);
  const Fields fields(workspace.context(), options.file, judge_fields(), options.map);
  Panel panel = workspace.panel(options.judges, nullptr, options.kind);
  CheckedJudge result;
  if (kind.rules().needs_options) {
    auto labels = readings_by_people(fields, options.labels);
    const FileReadings readings = read_file_of_replies(fields, options.labels, panel);
    result.check = check_readings(fields, std::move(labels), readings);
    result.judge = panel.record(kind);
    result.stopped = readings.judged.stopped;
  } else {
    const auto cases = cases_in(fields, kind);
    const auto labels = labels_in(fields, kind);
    const Judgements judged = panel.judge(kind, cases);
    result.check = check_against(fields, kind, labels, judged);
    result.judge = panel.record(kind, judged);
    result.stopped = judged.stopped;
  }
  return result;
}

}  // namespace evenhand::api
