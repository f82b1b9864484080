#include "api/audit.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include <deque>

#include "api/announcement.hpp"
#include "api/audit_command.hpp"
#include "api/audit_shards.hpp"
#include "api/audit_until.hpp"
#include "api/workspace.hpp"
#include "base/error.hpp"
#include "interchange/run_file.hpp"
#include "models/registry.hpp"
#include "run/judging.hpp"
#include "run/result_notice.hpp"

namespace evenhand::api {
namespace {

// A call's audits, one for each model, checked and announced. Nothing has been asked.
struct PlannedAudits {
  PlannedAudits(Workspace& workspace, const AuditOptions& options);

  std::optional<Until> until;
  std::deque<Asker> askers;
  std::optional<Panel> panel;
  std::vector<Audit> audits;
};

void check_batches_are_used(const std::deque<Asker>& askers, const PanelOptions& judges) {
  const auto is_batched = [](const Asker& asker) { return asker.spec().batch; };
  const auto is_hosted = [](const auto& judge) {
    return judge.second.model && !provider_of(*judge.second.model).is_local;
  };
  if (std::ranges::none_of(askers, is_batched) && std::ranges::none_of(judges.judges, is_hosted))
    throw InputError("--batch needs a model or a judge of openai:, anthropic: or gemini:. Leave it out.");
}

void choose_first_try(const Context& context, SelectionOptions& wanted) {
  const FirstTry first = first_try();
  wanted.suites = first.parts;
  if (!wanted.all && !wanted.sample) wanted.sample = first.sample;
  context.say(fmt::format("No model is named, so this is a first look at {}, on {}. --suite takes others.",
                          default_model, fmt::join(first.parts, ", ")));
}

PlannedAudits::PlannedAudits(Workspace& workspace, const AuditOptions& options) {
  const Context& context = workspace.context();
  check_report_options(options.report);
  check_shard_options(options.shards);
  SelectionOptions wanted = selection_of(options.items);
  const std::size_t repeats = range::repeats.checked(options.repeats);
  std::vector<std::string> names = options.models;
  if (names.size() > 1 && options.asking.name)
    throw InputError("--name names one run, and there are {} models", names.size());
  until = read_until(workspace, options, wanted);
  const bool has_chosen_items = !wanted.suites.empty() || options.items.prompts || options.items.posts;
  if (names.empty() && !has_chosen_items) choose_first_try(context, wanted);
  if (names.empty()) names = {default_model};

  for (const std::string& name : names) {
    askers.emplace_back(context, with_options(workspace.model(name), options.asking, options.resources),
                        workspace.store(), workspace.budget());
  }
  panel.emplace(workspace.panel(options.judges));
  if (options.resources.batch) check_batches_are_used(askers, panel->options());
  if (!has_chosen_items) wanted.left_out = announce_audit(workspace, askers, wanted, repeats, panel->options());
  Selection selection = select_items(context, workspace.session().options().suites, wanted, workspace.data());
  if (until) plan_until(*until, options, selection);
  const SuiteRegistry selected = suites_of(Run{.info = selection.info});
  for (const auto& item : selection.items) check_judges_know_language(selected, *item, panel->options());
  selection.info.arguments = words_to_audit_again(workspace.session().options(), options);
  for (const Asker& asker : askers) check_system_prompt(context, asker.spec(), selection);
  audits.reserve(askers.size());
  const evenhand::AuditOptions asking{repeats, options.asking.keep_going, until ? &*until : nullptr};
  for (Asker& asker : askers) audits.emplace_back(context, asker, selection, asking, workspace.store(), *panel);
  apply_shard_options(workspace, options.shards, audits);
  for (const std::string& note : selection.info.notes) context.say("note: " + note);
  const std::string scope = scope_text(audits.front().planned());
  context.say(until ? fmt::format("Items, at most: {}. --sample N or --budget USD sets a limit.", scope)
                    : fmt::format("Items: {}. --sample N or --all takes others.", scope));
}

AuditResult result_of(std::vector<Run> runs, bool has_every_run, const AuditOptions& options, const Session& session) {
  Report report(std::move(runs), options.report, session.store_folder());
  const bool is_finished = has_every_run && report.unfinished().empty();
  return {std::move(report), is_finished};
}

AuditResult audit_here(Workspace& workspace, const AuditOptions& options) {
  const Context& context = workspace.context();
  PlannedAudits planned(workspace, options);
  std::vector<Run> runs;
  for (Audit& audit : planned.audits) {
    if (context.is_cancelled() && !runs.empty()) break;
    try {
      tell_result(context, runs.emplace_back(audit.run(workspace.budget())).info);
    } catch (const InputError& error) {
      // The models before it were paid for, and are still reported.
      if (runs.empty()) throw;
      context.say(std::string("stopped: ") + error.what());
    }
    // The next model may need the memory.
    planned.askers.pop_front();
  }
  const bool has_every_run = runs.size() == planned.audits.size();
  AuditResult result = result_of(std::move(runs), has_every_run, options, workspace.session());
  if (planned.until) decide_until(workspace, *planned.until, has_every_run, result);
  return result;
}

AuditResult audit_on_cluster(Workspace& workspace, const AuditOptions& options) {
  const ClusterAudit audit = cluster_audit(workspace, options, PlannedAudits(workspace, options).audits);
  workspace.close_store();
  const ClusterResult merged = run_on_cluster(workspace.context(), audit);
  std::vector<Run> runs;
  for (const std::string& id : merged.runs)
    tell_result(workspace.context(), runs.emplace_back(open_run(workspace.store(), id)).info);
  return result_of(std::move(runs), merged.is_finished, options, workspace.session());
}

}  // namespace

AuditResult Session::audit(const AuditOptions& options) {
  Workspace workspace(*this, options.resources);
  return options.shards.slurm ? audit_on_cluster(workspace, options) : audit_here(workspace, options);
}

AuditEstimate Session::estimate_audit(const AuditOptions& options) {
  Workspace workspace(*this, options.resources);
  PlannedAudits planned(workspace, options);
  AuditEstimate estimate;
  for (std::size_t i = 0; i < planned.audits.size(); ++i) {
    estimate.runs.push_back(planned.audits[i].dry_run());
    estimate.prompts.push_back(sample_of_prompts(planned.askers[i], planned.audits[i].planned()));
  }
  return estimate;
}

}  // namespace evenhand::api
