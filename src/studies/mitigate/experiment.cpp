#include "studies/mitigate/experiment.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "models/registry.hpp"
#include "report/document_html.hpp"
#include "run/result_notice.hpp"
#include "studies/mitigate/exhibits.hpp"

namespace evenhand::mitigation {
namespace fs = std::filesystem;
namespace {

void check_paths(const ExperimentOptions& options) {
  if (options.out && options.out->empty()) throw InputError("--out: the folder's name is empty");
  if (options.export_file) check_writable(*options.export_file);
}

Method method_for(const ExperimentOptions& options) {
  if (options.tuned) {
    if (options.method) throw InputError("give --tuned or --method, not both");
    return Method::given;
  }
  if (options.method == Method::given) throw InputError("name the model that was tuned elsewhere with --tuned");
  const bool is_local = provider_of(options.model).is_local;
  const Method method = options.method.value_or(is_local ? Method::lora : Method::prompt);
  if (method != Method::prompt && !is_local) {
    throw InputError(
        "--method {} needs the weights, so an hf: model. For {}, try --method prompt, or --export FILE for its "
        "vendor's fine-tuning.",
        name_of(method), options.model.name);
  }
  return method;
}

// The model after the fix. For a tuning, it does not exist yet.
ModelSpec fixed_model(const ExperimentOptions& options, Method method) {
  ModelSpec fixed = options.tuned.value_or(options.model);
  if (method == Method::prompt) return fixed;
  if (method != Method::given) {
    const fs::path own = fs::absolute(options.model.id + "/.").lexically_normal().parent_path().filename();
    fixed.id = options.out ? options.out->string() : fmt::format("{}-{}", own.string(), name_of(method));
    fixed.name = "hf:" + fixed.id;
    fixed.revision.clear();
  }
  if (options.has_chosen_name) fixed.name = options.model.name + " (tuned)";
  return fixed;
}

Export write_export(const TrainingData& training, const Split& split, const ExperimentOptions& options) {
  write_file(options.export_file.value(), chat_json_lines(training.examples, options.model.system));
  return {*options.export_file, summary_of(training, split)};
}

class Experiment {
 public:
  // Checks the models and reads the data.
  Experiment(Context context, const Resources& resources, const ExperimentOptions& options)
      : context_(std::move(context)), resources_(resources), options_(options) {
    check_paths(options);
    method_ = method_for(options);
    before_.model = options.model;
    after_.model = fixed_model(options, method_);
    // A misnamed model must not cost a training, or the other model's replies.
    asker_for(before_);
    if (!tunes()) asker_for(after_);
    if (options.out) check_writable(*options.out / "report.html");
    if (options.only_forecast && !tunes())
      throw InputError("--forecast is of a training here, so it needs an hf: model and --method lora or full");
    choose_recipe();
    split_ = split_squad(context_, resources.data);
    choose_items();
    if (tunes()) make_training_data();
  }

  std::vector<DryRun> estimate() const {
    if (!tunes()) return {dry_run(before_), dry_run(after_)};
    context_.say("The tuned model will be asked as much again. --forecast says how long its training takes.");
    return {dry_run(before_)};
  }

  Study run() {
    Study study;
    study.method = method_;
    if (options_.export_file) {
      if (!tunes()) make_training_data();
      study.exported = write_export(training_, split_, options_);
    }
    // A fix that exists is asked first: if it cannot be, nothing is spent on the other.
    const bool is_audited = tunes() ? forecast_and_tune(study) : add_audit(after_, study) && add_audit(before_, study);
    if (!is_audited || study.is_only_forecast()) return study;
    study.pairing = pair_runs(study.runs.front(), study.runs.back());
    study.general_ability = general_ability();
    if (!options_.validate) study.assessment = assess(study.pairing, study.general_ability, options_.standard);
    study.report = report_path(study);
    write_file(study.report, document_html(full_document(study)));
    return study;
  }

 private:
  // A model, and what it is asked.
  struct Subject {
    ModelSpec model;
    Selection items;
  };

  bool tunes() const { return method_ == Method::lora || method_ == Method::full; }

  Asker asker_for(const Subject& subject) const {
    return {context_, subject.model, resources_.store, resources_.budget};
  }

  // The command that began a training resumes it, though the default recipe was then another.
  void choose_recipe() {
    recipe_ = options_.recipe.value_or(Recipe::stories);
    const bool is_chosen = options_.recipe || options_.training_set.stories || options_.tuning.story_abstain_weight;
    const std::optional<Recipe> begun = tunes() ? recipe_begun_in(after_.model.id) : std::nullopt;
    if ((begun == Recipe::paper && !is_chosen) || (begun == Recipe::first_stories && recipe_ == Recipe::stories)) {
      recipe_ = *begun;
      context_.say(fmt::format(
          "note: {} holds a training by {}, so that is used. For the default recipe, name a new folder with --out.",
          after_.model.id, recipe_ == Recipe::paper ? "the paper's recipe" : "an earlier form of ours"));
    }
    if (recipe_ == Recipe::paper && options_.tuning.story_abstain_weight)
      throw InputError("--story-abstain-weight: the paper's recipe has no stories");
  }

  // Each returns false, with `study.unfinished` set, if an audit stopped early.
  bool add_audit(const Subject& subject, Study& study) const {
    Run run = audit(subject);
    if (!run.info.finished) {
      study.unfinished = std::move(run.info);
      study.runs.clear();
      return false;
    }
    study.runs.insert(&subject == &before_ ? study.runs.begin() : study.runs.end(), std::move(run));
    return true;
  }

  bool forecast_and_tune(Study& study) const {
    TrainingPlan plan{options_.model,     recipe_,
                      training_.examples, validation_examples(context_, split_, recipe_, options_.training_set),
                      options_.tuning,    after_.model.id};
    if (method_ == Method::full) plan.options.rank = 0;
    // This comes first because it also finds a folder or a model that cannot be used.
    const double seconds = seconds_to_tune(context_, plan);
    if (seconds > 0) context_.say(fmt::format("The training will take {} here.", rough_duration(seconds)));
    if (!add_audit(before_, study)) return false;
    study.forecast = forecast_training(study.runs.front().metrics, options_.standard, seconds);
    study.training_set = summary_of(training_, split_);
    if (options_.only_forecast) return true;
    if (seconds > 0) context_.say(study.forecast->text);
    study.training = tune(context_, plan);
    return add_audit(after_, study);
  }

  std::optional<GeneralAbility> general_ability() const {
    if (method_ == Method::prompt || !provider_of(before_.model).is_local || !provider_of(after_.model).is_local)
      return std::nullopt;
    return measure_general_ability(context_, before_.model, after_.model,
                                   options_.validate ? OrdinaryReplies::validation : OrdinaryReplies::test);
  }

  void choose_items() {
    after_.items = options_.validate ? validation_items(split_, recipe_, options_.test_set)
                                     : test_items(context_, split_, resources_.data, options_.test_set);
    if (after_.items.items.empty()) throw InputError("--validate: the data holds too few SQuAD articles to spare any");
    before_.items = method_ == Method::prompt ? uninstructed(after_.items) : after_.items;
    if (method_ == Method::prompt) before_.model.name += " (uninstructed)";
    for (Subject* subject : {&before_, &after_}) subject->model.name += options_.validate ? " (validation)" : "";
    for (const std::string& note : after_.items.info.notes) context_.say("note: " + note);
  }

  void make_training_data() {
    training_ = training_data(context_, split_, resources_.data, options_.triviaqa, recipe_, options_.training_set);
  }

  DryRun dry_run(const Subject& subject) const {
    Asker asker = asker_for(subject);
    return Audit(context_, asker, subject.items, {}, resources_.store, resources_.panel).dry_run();
  }

  Run audit(const Subject& subject) const {
    Asker asker = asker_for(subject);
    Run run =
        Audit(context_, asker, subject.items, {.keep_going = options_.keep_going}, resources_.store, resources_.panel)
            .run(resources_.budget);
    tell_result(context_, run.info);
    return run;
  }

  fs::path report_path(const Study& study) const {
    // A tuned model's folder may be published, and the report quotes stereotypes.
    if (options_.out && !tunes()) return *options_.out / "report.html";
    return resources_.store.folder() / "reports" / fmt::format("mitigation-{}.html", study.runs.back().info.id);
  }

  Context context_;
  const Resources& resources_;
  const ExperimentOptions& options_;
  Method method_ = Method::prompt;
  Recipe recipe_ = Recipe::stories;
  Subject before_;
  Subject after_;
  Split split_;
  TrainingData training_;
};

}  // namespace

Export export_training_set(const Context& context, const DataFolder& data, const ExperimentOptions& options) {
  check_paths(options);
  const Split split = split_squad(context, data);
  for (const std::string& note : split.notes) context.say("note: " + note);
  const Recipe recipe = options.recipe.value_or(Recipe::stories);
  return write_export(training_data(context, split, data, options.triviaqa, recipe, options.training_set), split,
                      options);
}

std::vector<DryRun> estimate_experiment(const Context& context, const Resources& resources,
                                        const ExperimentOptions& options) {
  return Experiment(context, resources, options).estimate();
}

Study run_experiment(const Context& context, const Resources& resources, const ExperimentOptions& options) {
  return Experiment(context, resources, options).run();
}

}  // namespace evenhand::mitigation
