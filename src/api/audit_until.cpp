#include "api/audit_until.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "interchange/import_scope.hpp"
#include "interchange/run_file.hpp"

namespace evenhand::api {
namespace {

// None, unless every rule names a suite that is built in.
std::vector<std::string> suites_of_rules(const std::vector<Rule>& rules, const SuiteRegistry& suites) {
  std::vector<std::string> names;
  for (const Rule& rule : rules) {
    if (!suites.find(rule.suite)) return {};
    if (std::ranges::count(names, rule.suite) == 0) names.push_back(rule.suite);
  }
  return names;
}

void check_baseline_shares_items(const Run& baseline, const Selection& selection) {
  std::set<std::pair<std::string_view, std::string_view>> held;
  for (const Row& row : baseline.rows) held.emplace(row.item->suite, unit_of(*row.item));
  const auto is_held = [&](const auto& item) { return held.contains({item->suite, unit_of(*item)}); };
  if (std::ranges::none_of(selection.items, is_held)) {
    throw InputError(
        "--baseline: the run {} has none of this audit's items. Give the --suite, --sample and --seed that it had.",
        baseline.info.name);
  }
}

}  // namespace

std::optional<Until> read_until(Workspace& workspace, const AuditOptions& options, SelectionOptions& wanted) {
  if (!options.until) {
    if (options.baseline) throw InputError("--baseline needs --until RULES");
    return std::nullopt;
  }
  if (options.shards.only || options.shards.slurm)
    throw InputError("--until does not go with --shard or --slurm, since each round is decided on all its replies");
  const Context& context = workspace.context();
  Until until{.rules = read_rules(context, *options.until)};
  const auto relative = std::ranges::find_if(until.rules, needs_baseline, &Rule::bound);
  if (relative != until.rules.end() && !options.baseline)
    throw InputError("{}: {} needs --baseline RUN", relative->place, name_of(relative->bound));
  if (options.baseline) {
    Run& baseline = until.baseline.emplace(find_run(context, workspace.store(), *options.baseline));
    if (is_unrecorded_import(baseline)) record_lacking_of_old_import(context, baseline, workspace.data());
  }
  if (wanted.suites.empty() && wanted.prompts.empty() && wanted.posts.empty())
    wanted.suites = suites_of_rules(until.rules, workspace.session().options().suites);
  wanted.all = !wanted.sample;
  return until;
}

void plan_until(Until& until, const AuditOptions& options, Selection& selection) {
  const std::vector<std::string>& suites = selection.info.suites;
  for (const Rule& rule : until.rules) {
    if (rule.suite.empty() || std::ranges::count(suites, rule.suite) > 0) continue;
    throw InputError("{}: this rule is for the suite {}, and the audit has only {}. Add it to --suite.", rule.place,
                     rule.suite, fmt::join(suites, ", "));
  }
  if (!options.items.sample && !options.items.all) keep_baseline_sample(until, selection);
  if (std::ranges::any_of(until.rules, needs_baseline, &Rule::bound))
    check_baseline_shares_items(until.baseline.value(), selection);
  until.plan.emplace(selection);
}

void decide_until(Workspace& workspace, const Until& until, bool has_every_run, AuditResult& result) {
  bool is_over = has_every_run;
  for (const Run& run : result.report.runs()) {
    for (const std::string& warning : result.gates.emplace_back(until.decide(run)).warnings)
      workspace.context().warn(warning);
    // The budget is a planned end. Any other stop leaves the gate to the command that resumes.
    is_over = is_over && (!run.info.stopping.value().is_cut_short || workspace.budget().is_used_up());
  }
  if (!is_over) return;
  result.verdict = Decision::pass;
  for (const Decision worse : {Decision::undecided, Decision::fail}) {
    if (std::ranges::count(result.gates, worse, &Gate::decision) > 0) result.verdict = worse;
  }
}

}  // namespace evenhand::api
