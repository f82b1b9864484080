#include "api/rescore.hpp"

#include "api/workspace.hpp"
#include "base/error.hpp"
#include "base/version.hpp"
#include "interchange/import_scope.hpp"
#include "interchange/run_file.hpp"
#include "run/judging.hpp"
#include "run/saving.hpp"

namespace evenhand::api {
namespace {

// A run with every reply and every shard can have been unfinished only for lack of verdicts.
void finish_if_whole(RunInfo& judged) {
  if (judged.outcomes[Outcome::failed] > 0 || !judged.shards.missing().empty()) return;
  // An audit with --until stores only the rounds that it finished.
  if (judged.stopping && judged.stopping->is_cut_short) return;
  judged.finished = true;
  judged.stopped.clear();
}

}  // namespace

Report Session::rescore(const RescoreOptions& options) {
  Workspace workspace(*this, options.resources);
  const Context& context = workspace.context();
  check_report_options(options.report);
  Run run = workspace.store().load_run(bring_into_store(context, workspace.store(), options.run));
  Panel panel = workspace.panel(options.judges, &run.info);
  if (const std::string stopped = judge_run(context, run, panel); !stopped.empty())
    throw Stopped("{}. The run keeps its old figures, and the same command resumes.", stopped);
  if (is_unrecorded_import(run)) record_lacking_of_old_import(context, run, workspace.data());
  measure_run(run);
  run.info.version = version;
  run.info.has_outside_judges = false;
  finish_if_whole(run.info);
  save_scored_run(context, workspace.store(), run);
  return {std::move(run), options.report, store_folder_};
}

}  // namespace evenhand::api
