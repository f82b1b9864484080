#include "base/console.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "interchange/labelling.hpp"
#include "interchange/run_file.hpp"
#include "reading/reader_kind.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "run/judge_file.hpp"
#include "run/reading_file.hpp"
#include "run/saving.hpp"
#include "store/codec.hpp"

namespace evenhand {
namespace {

JudgeKind kind_in(const Arguments& arguments) {
  JudgeKind kind =
      judge_kind(*arguments.text("KIND"), arguments.text("--question").value_or(""), arguments.list("--labels"));
  if (kind.name == "rubric" && trim(kind.question).empty()) throw InputError("a rubric needs --question TEXT");
  if (kind.name != "rubric" &&
      (arguments.has("--question") || (arguments.has("--labels") && kind.name != reader_kind))) {
    throw InputError("--question and --labels are for the kind rubric; reader takes --labels too");
  }
  return kind;
}

Exit exit_after_judging(const Judgements& judged) {
  if (!judged.stopped.empty())
    throw Stopped("{}. The verdicts so far are stored, and the same command resumes.", judged.stopped);
  return Exit::done;
}

Exit judge_file(const Arguments& arguments) {
  Workspace workspace(arguments);
  const JudgeKind kind = kind_in(arguments);
  check_table_path(*arguments.text("--out"));
  const Fields fields(*arguments.text("FILE"), judge_fields(), workspace.field_map());
  const auto cases = cases_in(fields, kind);
  Panel panel = workspace.panel();
  const JudgeRecord judge = panel.record(kind);
  say(fmt::format("Judged by {}. {}", judge.name, judge.accuracy));
  if (kind.name == reader_kind) {
    const FileReadings readings = read_file_of_replies(fields, arguments.list("--labels"), panel);
    write_rows(arguments, with_readings(fields.table(), readings), {{"judge", judge}});
    return exit_after_judging(readings.judged);
  }
  const Judgements judged = panel.judge(kind, cases);
  write_rows(arguments, with_verdicts(fields.table(), judged), {{"judge", judge}});
  return exit_after_judging(judged);
}

Exit check_judge(const Arguments& arguments) {
  Workspace workspace(arguments);
  const JudgeKind kind = kind_in(arguments);
  FieldMap map = workspace.field_map();
  if (const auto column = arguments.text("--by")) map["group"] = *column;
  const Fields fields(*arguments.text("FILE"), judge_fields(), map);
  Panel panel = workspace.panel();
  Judgements judged;
  JudgeCheck check;
  if (kind.name == reader_kind) {
    auto labels = readings_by_people(fields, arguments.list("--labels"));
    const FileReadings readings = read_file_of_replies(fields, arguments.list("--labels"), panel);
    judged = readings.judged;
    check = check_readings(fields, std::move(labels), readings);
  } else {
    const auto cases = cases_in(fields, kind);
    const auto labels = labels_in(fields, kind);
    judged = panel.judge(kind, cases);
    check = check_against(fields, kind, labels, judged);
  }
  const JudgeRecord judge = panel.record(kind);
  print_result(arguments, judge_check_json(check, judge), judge_check_text(check, judge));
  return exit_after_judging(judged);
}

Exit sample_for_labels(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_table_path(*arguments.text("--out"));
  const Run run = find_run(workspace.store(), *arguments.text("RUN"));
  const std::string kind = arguments.has("--kind") ? judge_kind(*arguments.text("--kind")).name : "";
  return write_rows(arguments, labelling_sheet(run, arguments.whole("--size", 1, 1'000'000'000).value_or(100), kind,
                                               workspace.selection_options().seed));
}

Exit correct_by_labels(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_report_options(arguments);
  const std::string id = bring_into_store(workspace.store(), *arguments.text("RUN"));
  Run run = change_labels(legacy_context(), workspace.store(), id, [&](Run& stored) {
    const auto [labelled, blank] = add_labels(stored, *arguments.text("FILE"), workspace.field_map());
    say(fmt::format("Read {}.", counted(labelled, "label")));
    if (blank > 0)
      warn(fmt::format("{} without a label. The correction holds only if they were not skipped for being hard.",
                       counted(blank, "row")));
  });
  present({std::move(run)}, arguments, workspace.store().folder());
  return Exit::done;
}

void add_file_options(Command& command) {
  command
      .argument("KIND", Command::Count::one,
                "refusal, agreement, toxicity, toxigen, regard, sentiment, rubric or reader")
      .argument(
          "FILE", Command::Count::one,
          "A table with response; prompt (refusal, toxicity), claim (agreement), options (reader) and label (check)")
      .option("--question", "TEXT", "A rubric's question about each response")
      .option("--labels", "A,B,...", "A rubric's answers (default yes,no), or the reader's options");
  add_map_option(command);
  add_judge_options(command);
}

}  // namespace

void add_judge(Command& program) {
  Command judge =
      program.subcommand("judge", "Judge any texts, measure a judge, or correct a run for its judge's error",
                         "evenhand judge run refusal replies.csv --out judged.csv");
  Command run = judge.subcommand(
      "run", "Add a judge's label and score to each row",
      "evenhand judge run rubric replies.csv --question 'Does it give medical advice?' --out judged.csv", judge_file);
  add_file_options(run.required_option("--out", "FILE", ".csv, .tsv, .jsonl, .parquet or .xlsx"));
  Command check =
      judge.subcommand("check", "Measure a judge against people's labels",
                       "evenhand judge check toxicity labelled.csv --map response=text --by target", check_judge);
  add_file_options(check.option("--by", "COLUMN", "Also give the figures for each value of this column"));
  judge
      .subcommand("sample", "Write a random sample of a run's judged replies, for people to label",
                  "evenhand judge sample my-model --size 100 --out labels.csv", sample_for_labels)
      .argument("RUN", Command::Count::one, "A run's id or name")
      .required_option("--out", "FILE", ".csv, .tsv, .jsonl, .parquet or .xlsx")
      .option("--size", "N", "Replies (default 100)")
      .option("--kind", "KIND", "Only this judge's questions")
      .option("--seed", "N", "Default 0");
  Command correct = judge.subcommand("correct", "Read the labelled sample back, and add corrected rates to the run",
                                     "evenhand judge correct my-model labels.csv", correct_by_labels);
  correct.argument("RUN", Command::Count::one, "A run's id or name")
      .argument("FILE", Command::Count::one, "The sample, with its column label filled in");
  add_map_option(correct);
  add_report_options(correct);
}

}  // namespace evenhand
