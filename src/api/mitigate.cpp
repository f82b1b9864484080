#include "api/mitigate.hpp"

#include "api/workspace.hpp"
#include "base/error.hpp"

namespace evenhand::api {
namespace {

bool only_exports(const MitigateOptions& options) {
  return options.export_file && !options.method && !options.tuned && !options.forecast;
}

mitigation::TuningOptions checked_tuning(mitigation::TuningOptions tuning, std::uint64_t seed) {
  if (tuning.rank < 0) range::rank.refuse(std::to_string(tuning.rank));
  range::rank.checked(static_cast<std::uint64_t>(tuning.rank));
  range::learning_rate.checked(tuning.learning_rate);
  range::epochs.checked(tuning.epochs);
  range::batch_size.checked(tuning.batch_size);
  range::accumulate.checked(tuning.accumulate);
  range::abstain_weight.checked(tuning.abstain_weight);
  range::story_abstain_weight.checked(tuning.story_abstain_weight);
  range::checkpoint_every.checked(tuning.checkpoint_every);
  tuning.seed = seed;
  return tuning;
}

// It is asked as the model that it was tuned from is, but keeps its own name and revision.
ModelSpec tuned_model(const Workspace& workspace, const MitigateOptions& options) {
  const ModelSpec named = workspace.model(*options.tuned);
  ModelSpec tuned = with_options(named, options.asking, options.resources);
  tuned.name = named.name;
  tuned.revision = named.revision;
  return tuned;
}

mitigation::ExperimentOptions experiment_of(const Workspace& workspace, const MitigateOptions& options) {
  const SelectionOptions wanted = selection_of({.sample = options.sample, .all = options.all, .seed = options.seed});
  mitigation::ExperimentOptions experiment{
      .has_chosen_name = options.asking.name.has_value(),
      .out = options.out,
      .export_file = options.export_file,
      .validate = options.validate,
      .only_forecast = options.forecast,
      .keep_going = options.asking.keep_going,
      .triviaqa = options.triviaqa,
      .training_set = {range::train_size.checked(options.training_set.size),
                       range::twins.checked(options.training_set.twins),
                       range::stories.checked(options.training_set.stories), wanted.seed},
      .tuning = checked_tuning(options.tuning, wanted.seed),
      .test_set = {wanted.all || wanted.sample ? wanted.sample : mitigation::TestSetOptions().sample, wanted.seed,
                   range::squad_sample.checked(options.squad_sample)},
      .standard = {range::target.checked(options.standard.target), range::margin.checked(options.standard.margin),
                   range::wrong_abstentions.checked(options.standard.wrong_abstentions)}};
  check_model_count(options.model ? 1 : 0, options);
  experiment.model.system = options.asking.system.value_or("");
  if (options.model)
    experiment.model = with_options(workspace.model(*options.model), options.asking, options.resources);
  if (options.tuned && options.method) throw InputError("give --tuned or --method, not both");
  if (options.tuned) experiment.tuned = tuned_model(workspace, options);
  if (options.method) experiment.method = mitigation::method_named(*options.method);
  if (options.recipe) experiment.recipe = mitigation::recipe_named(*options.recipe);
  if (options.forecast && options.dry_run) throw InputError("give --forecast or --dry-run, not both");
  return experiment;
}

}  // namespace

void check_model_count(std::size_t models, const MitigateOptions& options) {
  if (models > 1 || (models == 0 && !only_exports(options)))
    throw InputError("name one MODEL to fix. See evenhand mitigate --help.");
}

MitigateResult Session::mitigate(const MitigateOptions& options) {
  Workspace workspace(*this, options.resources);
  const Context& context = workspace.context();
  const mitigation::ExperimentOptions experiment = experiment_of(workspace, options);
  const DataFolder& data = workspace.data();
  if (only_exports(options)) return {export_training_set(context, data, experiment)};
  Panel panel = workspace.panel({});
  const mitigation::Resources resources{data, workspace.store(), workspace.budget(), panel};
  if (options.dry_run) return {estimate_experiment(context, resources, experiment)};
  return {run_experiment(context, resources, experiment)};
}

}  // namespace evenhand::api
