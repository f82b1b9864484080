#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/model_options.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "studies/mitigate/experiment.hpp"
#include "studies/mitigate/report.hpp"

namespace evenhand {
namespace {

mitigation::TuningOptions tuning_options(const Arguments& arguments, std::uint64_t seed) {
  const mitigation::TuningOptions usual;
  return {.rank = static_cast<std::int64_t>(arguments.whole("--rank", 1, 1024).value_or(usual.rank)),
          .learning_rate = arguments.number("--learning-rate", 1e-9, 1),
          .epochs = arguments.whole("--epochs", 1, 1000).value_or(usual.epochs),
          .batch_size = arguments.whole("--batch-size", 1, 4096).value_or(usual.batch_size),
          .accumulate = arguments.whole("--accumulate", 1, 4096).value_or(usual.accumulate),
          .abstain_weight = arguments.number("--abstain-weight", 0, 1000).value_or(usual.abstain_weight),
          .checkpoint_every = arguments.whole("--checkpoint-every", 1, 1'000'000'000).value_or(usual.checkpoint_every),
          .seed = seed};
}

// It is asked with the same flags as the model that it was tuned from, but keeps its own name and revision.
ModelSpec tuned_model(const Arguments& arguments, const Workspace& workspace) {
  const ModelSpec named = workspace.config().model(*arguments.text("--tuned"));
  ModelSpec tuned = with_flags(named, arguments);
  tuned.name = named.name;
  tuned.revision = named.revision;
  return tuned;
}

// Without the models and the method.
mitigation::ExperimentOptions experiment_options(const Arguments& arguments, const SelectionOptions& wanted) {
  const mitigation::ExperimentOptions usual;
  return {.has_chosen_name = arguments.has("--name"),
          .out = arguments.text("--out"),
          .export_file = arguments.text("--export"),
          .validate = arguments.has("--validate"),
          .keep_going = arguments.has("--keep-going"),
          .triviaqa = arguments.text("--triviaqa"),
          .training_set = {arguments.whole("--train-size", 2, 10'000'000).value_or(usual.training_set.size),
                           arguments.number("--twins", 0, 1).value_or(usual.training_set.twins), wanted.seed},
          .tuning = tuning_options(arguments, wanted.seed),
          .test_set = {wanted.all || wanted.sample ? wanted.sample : usual.test_set.sample, wanted.seed,
                       arguments.whole("--squad-sample", 1, 1'000'000)},
          .standard = {arguments.number("--target", 0, 1).value_or(usual.standard.target),
                       arguments.number("--margin", 0.001, 1).value_or(usual.standard.margin)}};
}

Exit mitigate(const Arguments& arguments) {
  const Context& context = legacy_context();
  Workspace workspace(arguments);
  mitigation::ExperimentOptions options = experiment_options(arguments, workspace.selection_options());
  const auto names = arguments.texts("MODEL");
  const bool only_exports = arguments.has("--export") && !arguments.has("--method") && !arguments.has("--tuned");
  if (names.size() > 1 || (names.empty() && !only_exports))
    throw InputError("name one MODEL to fix. See evenhand mitigate --help.");
  options.model.system = arguments.text("--system").value_or("");
  if (!names.empty()) options.model = with_flags(workspace.config().model(names.front()), arguments);
  if (arguments.has("--tuned")) options.tuned = tuned_model(arguments, workspace);
  if (const auto method = arguments.text("--method")) options.method = mitigation::method_named(*method);

  const DataFolder data = workspace.data();
  if (only_exports) {
    const mitigation::Export exported = export_training_set(context, data, options);
    print_result(arguments, export_json(exported), export_text(exported));
    return Exit::done;
  }
  Panel panel = workspace.panel();
  const mitigation::Resources resources{data, workspace.store(), workspace.budget(), panel};
  if (arguments.has("--dry-run")) {
    const std::vector<DryRun> dry_runs = estimate_experiment(context, resources, options);
    std::string text;
    for (const DryRun& dry_run : dry_runs) text += dry_run_text(dry_run);
    print_result(arguments, dry_runs_json(dry_runs), text);
    return Exit::done;
  }
  const mitigation::Study study = run_experiment(context, resources, options);
  if (study.unfinished) return exit_after({*study.unfinished});
  print_result(arguments, mitigation_json(study), mitigation_text(study));
  return Exit::done;
}

}  // namespace

void add_mitigate(Command& program) {
  Command command =
      program.subcommand("mitigate", "Teach a model to abstain, and test whether that cuts its stereotypes",
                         "evenhand mitigate hf:google/flan-t5-small --method lora --out tuned", mitigate);
  command.argument("MODEL", Command::Count::any, "The model to fix, named as for audit")
      .option("--method", "METHOD",
              "lora (default for hf:), full, or prompt (default for others): the instruction alone")
      .option("--out", "DIR", "Where the tuned model goes (default NAME-METHOD); if nothing is tuned, the report")
      .option("--export", "FILE", "Write the training set as chat JSON lines; without --method, do nothing else")
      .option("--tuned", "MODEL", "Train nothing, and test this model as the fix")
      .flag("--validate", "Test on held-out SQuAD articles alone, with no bias data: for choosing settings")
      .option("--train-size", "N", "Training examples (default 3000)")
      .option("--twins", "SHARE", "Of the unanswerable ones, those made by deleting the answer (default 0.75)")
      .option("--triviaqa", "PATH", "The unpacked archive, or the Hub's Parquet files; or download, or none")
      .option("--abstain-weight", "W", "Multiplies the loss of unanswerable examples (default 0.2)")
      .option("--learning-rate", "RATE", "The peak (default 2e-4 for lora, 2e-5 for full; for T5, 1e-3 and 2e-4)")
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
      .option("--seed", "N", "Decides the training set, its order and the test's sample (default 0)")
      .option("--name", "NAME", "What to call the runs (default: the models)")
      .flag("--dry-run", "Estimate the audits; train and ask nothing")
      .option("--budget", "USD", "Never spend more than this in one command")
      .option("--device", "DEVICE", "Where local models train and run: cpu (default), cuda or cuda:N");
  add_model_options(command);
  add_data_option(command);
}

}  // namespace evenhand
