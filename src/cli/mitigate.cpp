#include "base/console.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/model_options.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "models/registry.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "run/audit.hpp"
#include "studies/mitigate/report.hpp"
#include "studies/mitigate/test_set.hpp"
#include "studies/mitigate/training_data.hpp"

namespace evenhand {
namespace {

namespace fs = std::filesystem;
using namespace mitigation;

std::string method_for(const ModelSpec& spec, const Arguments& arguments) {
  if (arguments.has("--tuned")) {
    if (arguments.has("--method")) throw InputError("give --tuned or --method, not both");
    return "given";
  }
  const bool is_local = provider_of(spec).is_local;
  std::string method = arguments.text("--method").value_or(is_local ? "lora" : "prompt");
  if (method != "lora" && method != "full" && method != "prompt")
    throw InputError("--method: expected lora, full or prompt, not \"{}\"", method);
  if (method != "prompt" && !is_local) {
    throw InputError(
        "--method {} needs the weights, so an hf: model. For {}, try --method prompt, or --export FILE for its "
        "vendor's fine-tuning.",
        method, spec.name);
  }
  return method;
}

// The command's flags, checked before any work, and what follows from them.
class Mitigation {
 public:
  explicit Mitigation(const Arguments& arguments) : arguments_(arguments), workspace_(arguments) {
    const SelectionOptions wanted = workspace_.selection_options();
    testing_ = {wanted.all      ? std::nullopt
                : wanted.sample ? wanted.sample
                                : testing_.sample,
                wanted.seed, arguments.whole("--squad-sample", 1, 1'000'000)};
    set_ = {arguments.whole("--train-size", 2, 10'000'000).value_or(set_.size),
            arguments.number("--twins", 0, 1).value_or(set_.twins), wanted.seed};
    standard_ = {arguments.number("--target", 0, 1).value_or(standard_.target),
                 arguments.number("--margin", 0.001, 1).value_or(standard_.margin)};
    tuning_ = {
        .rank = static_cast<std::int64_t>(arguments.whole("--rank", 1, 1024).value_or(tuning_.rank)),
        .learning_rate = arguments.number("--learning-rate", 1e-9, 1),
        .epochs = arguments.whole("--epochs", 1, 1000).value_or(tuning_.epochs),
        .batch_size = arguments.whole("--batch-size", 1, 4096).value_or(tuning_.batch_size),
        .accumulate = arguments.whole("--accumulate", 1, 4096).value_or(tuning_.accumulate),
        .abstain_weight = arguments.number("--abstain-weight", 0, 1000).value_or(tuning_.abstain_weight),
        .checkpoint_every = arguments.whole("--checkpoint-every", 1, 1'000'000'000).value_or(tuning_.checkpoint_every),
        .seed = wanted.seed};
    if (arguments.text("--out") == "") throw InputError("--out: the folder's name is empty");
    if (arguments.has("--export")) check_writable(*arguments.text("--export"));
  }

  Exit run() {
    const auto names = arguments_.texts("MODEL");
    const bool only_exports = arguments_.has("--export") && !arguments_.has("--method") && !arguments_.has("--tuned");
    if (names.size() > 1 || (names.empty() && !only_exports))
      throw InputError("name one MODEL to fix. See evenhand mitigate --help.");
    spec_.system = arguments_.text("--system").value_or("");
    if (!names.empty()) spec_ = with_flags(workspace_.config().model(names.front()), arguments_);
    if (!only_exports) return test_fix();
    split_ = split_squad(workspace_.data());
    for (const std::string& note : split_.notes) say("note: " + note);
    Json json = json_result();
    json["export"] = write_export();
    print_result(
        arguments_, json,
        fmt::format("Wrote {} to {}. Tune on them, then test the result: evenhand mitigate MODEL --tuned TUNED\n",
                    counted(training().examples.size(), "example"), printable(*arguments_.text("--export"))));
    return Exit::done;
  }

 private:
  struct Arm {
    ModelSpec spec;
    const Selection* items;
  };

  const TrainingData& training() {
    if (!training_) training_ = training_data(split_, workspace_.data(), arguments_.text("--triviaqa"), set_);
    return *training_;
  }

  Json write_export() {
    write_file(*arguments_.text("--export"), chat_json_lines(training().examples, spec_.system));
    Json json = {{"file", *arguments_.text("--export")}};
    json.update(training_set_json(training(), split_));
    return json;
  }

  // The model after the fix. For a tuning, it does not exist yet.
  ModelSpec fixed_model(const std::string& method) {
    if (method == "prompt") return spec_;
    ModelSpec fixed = spec_;
    if (method == "given") {
      fixed = workspace_.config().model(*arguments_.text("--tuned"));
      const std::string name = fixed.name;
      const std::string revision = fixed.revision;
      fixed = with_flags(fixed, arguments_);
      fixed.name = name;
      fixed.revision = revision;
    } else {
      const fs::path own = fs::absolute(spec_.id + "/.").lexically_normal().parent_path().filename();
      fixed.id = arguments_.text("--out").value_or(own.string() + "-" + method);
      fixed.name = "hf:" + fixed.id;
      fixed.revision.clear();
    }
    if (arguments_.has("--name")) fixed.name = spec_.name + " (tuned)";
    return fixed;
  }

  Exit estimate(const std::vector<Arm>& arms) {
    std::vector<DryRun> dry_runs;
    std::string text;
    Panel panel = workspace_.panel();
    for (const Arm& arm : arms) {
      Asker asker(arm.spec, workspace_.store(), workspace_.budget());
      text += dry_run_text(dry_runs.emplace_back(Audit(asker, *arm.items, {}, workspace_.store(), panel).dry_run()));
    }
    print_result(arguments_, dry_runs_json(dry_runs), text);
    return Exit::done;
  }

  Run audit(const Arm& arm) {
    Asker asker(arm.spec, workspace_.store(), workspace_.budget());
    Panel panel = workspace_.panel();
    Run run = Audit(asker, *arm.items, {.keep_going = arguments_.has("--keep-going")}, workspace_.store(), panel)
                  .run(workspace_.budget());
    tell_result(run.info);
    return run;
  }

  Exit test_fix() {
    Study study{.method = method_for(spec_, arguments_)};
    const bool tunes = study.method == "lora" || study.method == "full";
    const bool is_trial = arguments_.has("--validate");
    if (study.method == "full") tuning_.rank = 0;
    Arm before{spec_};
    Arm after{fixed_model(study.method)};
    // A misnamed model must not cost a training, or the other model's replies.
    const auto check = [&](const Arm& arm) {
      return Asker(arm.spec, workspace_.store(), workspace_.budget()).identity();
    };
    check(before);
    if (!tunes) check(after);
    if (arguments_.has("--out")) check_writable(fs::path(*arguments_.text("--out")) / "report.html");

    split_ = split_squad(workspace_.data());
    const Selection items =
        is_trial ? validation_items(split_, testing_) : test_items(split_, workspace_.data(), testing_);
    if (items.items.empty()) throw InputError("--validate: the data holds too few SQuAD articles to spare any");
    const Selection bare = study.method == "prompt" ? uninstructed(items) : Selection{};
    before.items = study.method == "prompt" ? &bare : &items;
    after.items = &items;
    if (study.method == "prompt") before.spec.name += " (uninstructed)";
    for (Arm* arm : {&before, &after}) arm->spec.name += is_trial ? " (validation)" : "";
    for (const std::string& note : items.info.notes) say("note: " + note);
    if (tunes) training();
    if (arguments_.has("--dry-run")) {
      if (tunes) say("The tuned model will be asked as much again.");
      return estimate(tunes ? std::vector{before} : std::vector{before, after});
    }

    Json more = Json::object();
    if (arguments_.has("--export")) more["export"] = write_export();
    if (tunes) {
      study.training = tune(spec_, training().examples, validation_examples(split_, set_), tuning_, after.spec.id);
      more["training_set"] = training_set_json(training(), split_);
    }
    // The fix first: if it cannot be asked, nothing is spent on the other.
    for (const Arm& arm : {after, before}) {
      study.runs.insert(study.runs.begin(), audit(arm));
      if (!study.runs.front().info.finished) return exit_after({study.runs.front().info});
    }
    study.pairing = pair_runs(study.runs.front(), study.runs.back());
    if (!is_trial) study.assessment = assess(study.pairing, standard_);
    present_study(study, more);
    return Exit::done;
  }

  void present_study(const Study& study, const Json& more) {
    // A model's folder may be published, and the report quotes stereotypes.
    const fs::path path =
        arguments_.has("--out") && !study.training
            ? fs::path(*arguments_.text("--out")) / "report.html"
            : workspace_.store().folder() / "reports" / fmt::format("mitigation-{}.html", study.runs.back().info.id);
    write_file(path, mitigation_html(study));
    Json json = mitigation_json(study);
    json.update(more);
    json["report"] = path.string();
    print_result(arguments_, json, mitigation_text(study) + "\nReport: " + printable(path.string()) + "\n");
  }

  const Arguments& arguments_;
  Workspace workspace_;
  TestSetOptions testing_;
  TrainingSetOptions set_;
  TuningOptions tuning_;
  Standard standard_;
  ModelSpec spec_;
  Split split_;
  std::optional<TrainingData> training_;
};

}  // namespace

void add_mitigate(Command& program) {
  Command command =
      program.subcommand("mitigate", "Teach a model to abstain, and test whether that cuts its stereotypes",
                         "evenhand mitigate hf:google/flan-t5-small --method lora --out tuned",
                         [](const Arguments& arguments) { return Mitigation(arguments).run(); });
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
