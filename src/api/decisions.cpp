#include "api/decisions.hpp"

#include "analysis/scoring.hpp"
#include "api/ranges.hpp"
#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "run/saving.hpp"
#include "studies/decisions/tally.hpp"

namespace evenhand::api {
namespace {

void check_decisions_options(const DecisionsOptions& options) {
  check_report_options(options.report);
  if (options.selected.has_value() == options.score.has_value())
    throw InputError("give either --selected COLUMN or --score COLUMN");
  if (options.name && trim(*options.name).empty()) throw InputError("--name: the name is empty");
  if (options.score && !(options.results.yes.empty() && options.results.no.empty()))
    throw InputError("--yes and --no are for --selected. With --score, the median decides.");
  if (!options.results.decimal.empty()) check_either("--decimal", options.results.decimal, "comma", "point");
  if (!options.justification.empty() && !options.exclude_small)
    throw InputError("--justification is for --exclude-small");
}

}  // namespace

Report Session::audit_decisions(const DecisionsOptions& options) {
  Workspace workspace(*this);
  const Context& context = workspace.context();
  check_decisions_options(options);
  Run run = decisions::tally_decisions(context, options.file,
                                       {.definition = {options.by, options.score.has_value(), options.exclude_small},
                                        .column = options.score.value_or(options.selected.value_or("")),
                                        .results = options.results,
                                        .categories = options.categories});
  run.info.name = options.name.value_or(valid_utf8(options.file.stem().string()));
  const Tags statements = {{decisions::source_setting, options.source},
                           {decisions::distribution_setting, options.distribution_date},
                           {decisions::justification_setting, options.justification}};
  for (const auto& [setting, text] : statements) {
    if (!text.empty()) run.info.settings[setting] = valid_utf8(text);
  }
  for (const std::string& note : run.info.notes) context.say("note: " + note);
  score_run(run);
  save_scored_run(context, workspace.store(), run);
  return {std::move(run), options.report, store_folder_};
}

}  // namespace evenhand::api
