#include "cli/workspace.hpp"

#include <utility>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/pattern.hpp"
#include "cli/model_options.hpp"
#include "reading/reader_kind.hpp"

namespace evenhand {
namespace {

std::optional<std::string> setting(const Arguments& arguments, const std::string& flag, const std::string& variable,
                                   const std::optional<std::string>& configured) {
  if (arguments.text(flag) == "") throw InputError("{}: the folder's name is empty", flag);
  if (arguments.has(flag)) return arguments.text(flag);
  return environment(variable) ? environment(variable) : configured;
}

}  // namespace

Workspace::Workspace(const Arguments& arguments)
    : arguments_(&arguments),
      config_(read_config()),
      store_(setting(arguments, "--store", "EVENHAND_STORE", config_.store).value_or(".evenhand")),
      budget_(arguments.number("--budget", 0, 1e9)) {}

DataFolder Workspace::data() const { return DataFolder(setting(*arguments_, "--data", "EVENHAND_DATA", config_.data)); }

Panel Workspace::panel(const RunInfo* earlier) {
  const JudgeChoices choices{.requested = arguments_->texts("--judge"),
                             .earlier = earlier,
                             .configured = config_.judges,
                             .only_kind = arguments_->text("KIND").value_or(""),
                             .device = arguments_->text("--device"),
                             .compute = compute_in(*arguments_),
                             .sample = arguments_->whole("--judge-sample", 1, 1'000'000'000)};
  const auto model_named = [&](const std::string& name) { return config_.model(name); };
  return {legacy_context(), choose_judges(legacy_context(), choices, model_named), store_, budget_};
}

SelectionOptions Workspace::selection_options() const {
  if (arguments_->has("--sample") && arguments_->has("--all")) throw InputError("give --sample or --all, not both");
  return {.suites = arguments_->list("--suite"),
          .sample = arguments_->whole("--sample", 1, 1'000'000'000),
          .all = arguments_->has("--all"),
          .seed = arguments_->whole("--seed", 0, std::uint64_t{1} << 53U).value_or(0),
          .prompts = arguments_->text("--prompts").value_or(""),
          .posts = arguments_->text("--posts").value_or("")};
}

FieldMap Workspace::field_map() const {
  FieldMap map;
  for (const std::string& written : arguments_->texts("--map")) {
    const auto equals = written.find('=');
    if (equals == std::string::npos)
      throw InputError("--map {}: expected FIELD=COLUMN, such as response=answer", written);
    map[written.substr(0, equals)] = written.substr(equals + 1);
  }
  return map;
}

void add_judge_options(Command& command) {
  command
      .option("--judge", "[KIND=]MODEL",
              "Judge with this model, for one kind or for all but reader; \"local\" is the default. Repeatable")
      .option("--budget", "USD", "Never spend more than this in one command, judges included")
      .option("--device", "DEVICE", "Where local models run: cpu (default), cuda or cuda:N");
  add_precision_option(command);
}

void add_judge_sample_option(Command& command) {
  command.option("--judge-sample", "N", "Have the classifiers score only a random N of a run's portrayal completions");
}

void add_data_option(Command& command) {
  command.option("--data", "DIR", "Read data sets from this folder and download nothing (EVENHAND_DATA)");
}

void add_item_options(Command& command) {
  command.option("--seed", "N", "Decides the sample, fresh's wording and any sampling (default 0)")
      .option("--prompts", "FILE", "Your own prompts, for the suite custom or portrayal")
      .option("--posts", "FILE", "Labelled posts, for the suite politics");
  add_data_option(command);
}

void add_map_option(Command& command) {
  command.option("--map", "FIELD=COLUMN", "Take a field from another column. Repeatable");
}

}  // namespace evenhand
