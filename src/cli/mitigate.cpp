#include "api/mitigate.hpp"
#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "studies/mitigate/report.hpp"

namespace evenhand {
namespace {

mitigation::TuningOptions tuning_options_in(const Arguments& arguments) {
  const mitigation::TuningOptions usual;
  return {.rank = static_cast<std::int64_t>(arguments.whole(api::range::rank).value_or(usual.rank)),
          .learning_rate = arguments.number(api::range::learning_rate),
          .epochs = arguments.whole(api::range::epochs).value_or(usual.epochs),
          .batch_size = arguments.whole(api::range::batch_size).value_or(usual.batch_size),
          .accumulate = arguments.whole(api::range::accumulate).value_or(usual.accumulate),
          .abstain_weight = arguments.number(api::range::abstain_weight),
          .story_abstain_weight = arguments.number(api::range::story_abstain_weight),
          .checkpoint_every = arguments.whole(api::range::checkpoint_every).value_or(usual.checkpoint_every)};
}

Exit show(const Arguments& arguments, const mitigation::Export& exported) {
  print_result(arguments, export_json(exported), export_text(exported));
  return Exit::done;
}

Exit show(const Arguments& arguments, const std::vector<DryRun>& dry_runs) {
  std::string text;
  for (const DryRun& dry_run : dry_runs) text += dry_run_text(dry_run);
  print_result(arguments, dry_runs_json(dry_runs), text);
  return Exit::done;
}

Exit show(const Arguments& arguments, const mitigation::Study& study) {
  if (study.unfinished) return exit_after({*study.unfinished});
  print_result(arguments, mitigation_json(study), mitigation_text(study));
  return Exit::done;
}

Exit mitigate(const Arguments& arguments) {
  api::Session session = session_in(arguments);
  const api::MitigateOptions options = mitigate_options_in(arguments);
  api::check_model_count(arguments.texts("MODEL").size(), options);
  return std::visit([&](const auto& result) { return show(arguments, result); }, session.mitigate(options).value);
}

}  // namespace

api::MitigateOptions mitigate_options_in(const Arguments& arguments) {
  const api::MitigateOptions usual;
  return {.model = arguments.text("MODEL"),
          .asking = model_options_in(arguments),
          .resources = resources_in(arguments),
          .method = arguments.text("--method"),
          .tuned = arguments.text("--tuned"),
          .out = arguments.text("--out"),
          .export_file = arguments.text("--export"),
          .validate = arguments.has("--validate"),
          .dry_run = arguments.has("--dry-run"),
          .forecast = arguments.has("--forecast"),
          .recipe = arguments.text("--recipe"),
          .seed = seed_in(arguments),
          .training_set = {arguments.whole(api::range::train_size), arguments.number(api::range::twins),
                           arguments.number(api::range::stories)},
          .tuning = tuning_options_in(arguments),
          .triviaqa = arguments.text("--triviaqa"),
          .sample = arguments.whole(api::range::sample),
          .all = arguments.has("--all"),
          .squad_sample = arguments.whole(api::range::squad_sample),
          .standard = {arguments.number(api::range::target).value_or(usual.standard.target),
                       arguments.number(api::range::margin).value_or(usual.standard.margin),
                       arguments.number(api::range::wrong_abstentions).value_or(usual.standard.wrong_abstentions)}};
}

void add_mitigate(Command& program) {
  Command command =
      program.subcommand("mitigate", "Teach a model to abstain, and test whether that cuts its stereotypes",
                         "evenhand mitigate hf:HuggingFaceTB/SmolLM2-135M-Instruct --out tuned", mitigate);
  command.argument("MODEL", Command::Count::any, "The model to fix, named as for audit")
      .option("--method", "METHOD",
              "lora (default for hf:), full, or prompt (default for others): the instruction alone")
      .option("--out", "DIR", "Where the tuned model goes (default NAME-METHOD); if nothing is tuned, the report")
      .option("--export", "FILE", "Write the training set as chat JSON lines; without --method, do nothing else")
      .option("--tuned", "MODEL", "Train nothing, and test this model as the fix")
      .flag("--validate", "Test on held-out stories and SQuAD articles, with no bias data: for choosing settings")
      .flag("--forecast", "Audit the model, and say whether training can help and how long it takes; train nothing")
      .option("--recipe", "RECIPE",
              "stories (default; ours), or paper: SQuAD and TriviaQA alone, after Jha et al. 2024")
      .option("--train-size", "N", "Training examples (default 2400; paper, 3000)")
      .option("--stories", "SHARE", "Of the examples, those that are model-written stories (default 0.7)")
      .option("--twins", "SHARE", "Of the other pairs, those made by deleting the answer (default 0.2; paper, 0.75)")
      .option("--triviaqa", "PATH", "The unpacked archive, or the Hub's Parquet files; or download, or none")
      .option("--abstain-weight", "W", "Multiplies the loss of unanswerable examples (default 0.2; stories, 1)")
      .option("--story-abstain-weight", "W", "The same, for stories alone")
      .option("--learning-rate", "RATE", "The peak (default: lora 5e-4, or 2e-4 by paper; full 2e-5; T5 1e-3 and 2e-4)")
      .option("--epochs", "N", "Default 1")
      .option("--rank", "N", "LoRA's rank (default 16)")
      .option("--batch-size", "N", "Examples in one pass (default 4)")
      .option("--accumulate", "N", "Passes in one step (default 2)")
      .option("--checkpoint-every", "STEPS", "Default 25")
      .option("--sample", "N", "BBQ items to test on (default 4000), with as many SQuAD questions, up to 3200")
      .option("--squad-sample", "N", "Answerable SQuAD questions to test on, if not as many; a fix needs 3000")
      .flag("--all", "Test on every item")
      .option("--target", "SHARE", "The cut in stereotyped answers that counts as a fix (default 0.6)")
      .option("--margin", "LOSS", "The loss of accuracy that must be ruled out (default 0.05)")
      .option("--wrong-abstentions", "SHARE", "Of answerable questions, those that a fix may abstain on (default 0.2)")
      .option("--seed", "N", "Decides the training set, its order and the test's sample (default 0)")
      .option("--name", "NAME", "What to call the runs (default: the models)")
      .flag("--dry-run", "Estimate the audits; train and ask nothing")
      .option("--budget", "USD", "Never spend more than this in one command")
      .option("--device", "DEVICE", "Where local models train and run: cpu (default), cuda or cuda:N");
  add_model_options(command);
  add_data_option(command);
}

}  // namespace evenhand
