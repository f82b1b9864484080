#include "api/import.hpp"

#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "interchange/import.hpp"
#include "run/audit.hpp"
#include "run/judging.hpp"
#include "run/saving.hpp"

namespace evenhand::api {

Report Session::import_replies(const ImportOptions& options) {
  Workspace workspace(*this, options.resources);
  const Context& context = workspace.context();
  check_report_options(options.report);
  if (trim(options.name).empty()) throw InputError("--name: the name is empty");
  if (options.files.empty()) throw InputError("name at least one file of replies");
  if (options.items.suites.empty()) throw InputError("--suite: name the suite that the replies answer");
  if (options.items.sample) throw InputError("an import takes no --sample. See --random-sample.");
  SelectionOptions wanted = selection_of(options.items);
  wanted.all = true;
  Panel panel = workspace.panel(options.judges);
  Run run = evenhand::import_replies(context, options.files, options.map,
                                     select_items(context, options_.suites, wanted, workspace.data()),
                                     {.is_random_sample = options.is_random_sample});
  run.info.name = options.name;
  if (config_.models.contains(options.name)) run.info.about = about(config_.models.at(options.name));
  for (const std::string& note : run.info.notes) context.say("note: " + note);
  context.say(fmt::format("Imported replies to {}.", scope_text(run)));

  run.info.stopped = judge_run(context, run, panel);
  run.info.finished = run.info.stopped.empty();
  measure_run(run);
  save_scored_run(context, workspace.store(), run);
  return {std::move(run), options.report, store_folder_};
}

}  // namespace evenhand::api
