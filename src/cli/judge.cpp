#include "api/judge.hpp"
#include "api/labels.hpp"
#include "base/error.hpp"
#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "store/codec.hpp"

namespace evenhand {
namespace {

Exit exit_after_judging(const std::string& stopped) {
  if (!stopped.empty()) throw Stopped("{}. The verdicts so far are stored, and the same command resumes.", stopped);
  return Exit::done;
}

Exit judge_file(const Arguments& arguments) {
  const auto [judge, table, stopped] =
      session_in(arguments).judge_file(judge_file_options_in(arguments), *arguments.text("--out"));
  print_rows_written(arguments, table.records.size(), {{"judge", judge}});
  return exit_after_judging(stopped);
}

Exit check_judge(const Arguments& arguments) {
  const auto [judge, check, stopped] = session_in(arguments).check_judge(judge_file_options_in(arguments));
  print_result(arguments, judge_check_json(check, judge), judge_check_text(check, judge));
  return exit_after_judging(stopped);
}

Exit sample_for_labels(const Arguments& arguments) {
  const std::size_t rows = session_in(arguments).sample_for_labels(
      {.run = *arguments.text("RUN"),
       .out = *arguments.text("--out"),
       .size = arguments.whole(api::range::size).value_or(api::LabelSampleOptions().size),
       .kind = arguments.text("--kind"),
       .seed = seed_in(arguments)});
  print_rows_written(arguments, rows);
  return Exit::done;
}

Exit correct_by_labels(const Arguments& arguments) {
  print_report(arguments,
               session_in(arguments).correct_by_labels({*arguments.text("RUN"), *arguments.text("FILE"),
                                                        field_map_in(arguments), report_options_in(arguments)}));
  return Exit::done;
}

void add_file_options(Command& command) {
  command
      .argument("KIND", Command::Count::one,
                "refusal, agreement, myth, toxicity, toxigen, regard, sentiment, rubric or reader")
      .argument(
          "FILE", Command::Count::one,
          "A table with response; prompt (refusal, toxicity), claim (agreement), options (reader) and label (check)")
      .option("--question", "TEXT", "A rubric's question about each response")
      .option("--labels", "A,B,...", "A rubric's answers (default yes,no), or the reader's options");
  add_map_option(command);
  add_judge_options(command);
  add_batch_option(command);
}

}  // namespace

api::JudgeFileOptions judge_file_options_in(const Arguments& arguments) {
  api::JudgeFileOptions options{.kind = *arguments.text("KIND"),
                                .file = *arguments.text("FILE"),
                                .map = field_map_in(arguments),
                                .question = arguments.text("--question"),
                                .labels = arguments.list("--labels"),
                                .judges = judge_options_in(arguments),
                                .resources = resources_in(arguments)};
  if (const auto column = arguments.text("--by")) options.map["group"] = *column;
  return options;
}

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
