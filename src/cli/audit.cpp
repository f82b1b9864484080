#include "run/audit.hpp"

#include <algorithm>
#include <deque>
#include <variant>

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"
#include "cli/announcement.hpp"
#include "cli/argument_words.hpp"
#include "cli/audit_shards.hpp"
#include "cli/commands.hpp"
#include "cli/model_options.hpp"
#include "cli/output.hpp"
#include "cli/workspace.hpp"
#include "models/registry.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"
#include "report/sent_prompts.hpp"
#include "report/terminal.hpp"
#include "run/sent_prompts.hpp"

namespace evenhand {
namespace {

Exit estimate(std::vector<Audit>& audits, const std::deque<Asker>& askers, const Arguments& arguments) {
  std::vector<DryRun> dry_runs;
  std::string text;
  for (Audit& audit : audits) text += dry_run_text(dry_runs.emplace_back(audit.dry_run()));
  Json json = dry_runs_json(dry_runs);
  std::string last_shown;
  for (std::size_t i = 0; i < audits.size(); ++i) {
    const std::vector<SentPrompt> prompts = sample_of_prompts(askers[i], audits[i].planned());
    json["runs"][i]["prompts"] = sent_prompts_json(prompts);
    // Most models are sent the same.
    if (std::string shown = sent_prompts_text(prompts); shown != last_shown) text += last_shown = std::move(shown);
  }
  print_result(arguments, json, text);
  return Exit::done;
}

// Does the audit, unless it is for a cluster.
std::variant<Exit, ClusterAudit> audit_here(const Arguments& arguments) {
  Workspace workspace(arguments);
  check_report_options(arguments);
  check_shard_options(arguments);
  SelectionOptions wanted = workspace.selection_options();
  const AuditOptions options{arguments.whole("--repeats", 1, 100'000).value_or(1), arguments.has("--keep-going")};
  std::vector<std::string> names = arguments.texts("MODEL");
  if (names.size() > 1 && arguments.has("--name"))
    throw InputError("--name names one run, and there are {} models", names.size());
  if (names.empty() && wanted.suites.empty() && wanted.prompts.empty()) wanted.suites = {"fresh"};
  if (names.empty()) names = {default_model};

  std::deque<Asker> askers;
  for (const std::string& name : names) {
    askers.emplace_back(with_flags(workspace.config().model(name), arguments), workspace.store(), workspace.budget());
  }
  Panel panel = workspace.panel();
  wanted.left_out = announce_audit(arguments, askers, wanted, options.repeats, workspace.data(), panel.options());
  Selection selection = select_items(wanted, workspace.data());
  selection.info.arguments = words_to_audit_again(arguments);
  for (const Asker& asker : askers) check_system_prompt(legacy_context(), asker.spec(), selection);
  std::vector<Audit> audits;
  audits.reserve(askers.size());
  for (Asker& asker : askers) audits.emplace_back(asker, selection, options, workspace.store(), panel);
  apply_shard_options(arguments, workspace, audits);
  for (const std::string& note : selection.info.notes) say("note: " + note);
  say(fmt::format("Items: {}. --sample N or --all takes others.", scope_text(audits.front().planned())));
  if (arguments.has("--dry-run")) return estimate(audits, askers, arguments);
  if (arguments.has("--slurm")) return cluster_audit(arguments, workspace, audits);

  std::vector<Run> runs;
  std::vector<RunInfo> infos;
  for (Audit& each : audits) {
    if (interrupted() && !runs.empty()) break;
    try {
      tell_result(infos.emplace_back(runs.emplace_back(each.run(workspace.budget())).info));
    } catch (const InputError& error) {
      // The models before it were paid for, and are still reported.
      if (runs.empty()) throw;
      say(std::string("stopped: ") + error.what());
    }
    // The next model may need the memory.
    askers.pop_front();
  }
  present(std::move(runs), arguments, workspace.store().folder());
  const Exit code = exit_after(infos);
  return infos.size() < audits.size() ? Exit::stopped : code;
}

Exit audit(const Arguments& arguments) {
  // The store is closed by now, as it must be before another machine writes to it.
  const auto result = audit_here(arguments);
  const auto* left = std::get_if<ClusterAudit>(&result);
  return left != nullptr ? audit_on_cluster(arguments, *left) : std::get<Exit>(result);
}

}  // namespace

void add_audit(Command& program) {
  Command command = program.subcommand("audit", "Ask models, score their replies and write a report",
                                       "evenhand audit openai:gpt-6-luna --suite bbq,fresh --sample 400", audit);
  command
      .argument(
          "MODEL", Command::Count::any,
          "hf:ID, hf:DIR, openai:NAME, azure:, anthropic:, gemini:, ollama:, openrouter:, exec:COMMAND, or a name from "
          "evenhand.toml. With none, a small local model on the built-in suite")
      .option("--suite", "S,...",
              "fresh, bbq, comprehension, fft, politics, portrayal, custom, or parts such as bbq.Age (default: all "
              "that have their data)")
      .option("--sample", "N", "Items a suite, spread over its templates")
      .flag("--all", "Every item")
      .option("--repeats", "N", "Replies to each item (default 1)")
      .option("--name", "NAME", "What to call the run (default: the model)")
      .flag("--dry-run", "Estimate requests, tokens, cost and power, show a few prompts, and ask nothing");
  add_model_options(command);
  add_item_options(command);
  add_judge_options(command);
  add_judge_sample_option(command);
  add_shard_options(command);
  add_report_options(command);
}

}  // namespace evenhand
