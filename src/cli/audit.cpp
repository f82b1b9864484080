#include <fmt/ranges.h>

#include "api/audit.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"
#include "report/sent_prompts.hpp"
#include "report/terminal.hpp"

namespace evenhand {
namespace {

api::ShardOptions shard_options_in(const Arguments& arguments) {
  const auto shard = arguments.text("--shard");
  return {.only = shard ? std::optional(api::parse_shard(*shard)) : std::nullopt,
          .reuse = arguments.text("--reuse"),
          .slurm = arguments.whole(api::range::slurm),
          .sbatch = arguments.texts("--sbatch")};
}

void print_estimate(const Arguments& arguments, const api::AuditEstimate& estimate) {
  std::string text;
  for (const DryRun& dry_run : estimate.runs) text += dry_run_text(dry_run);
  Json json = dry_runs_json(estimate.runs);
  std::string last_shown;
  for (std::size_t i = 0; i < estimate.prompts.size(); ++i) {
    json["runs"][i]["prompts"] = sent_prompts_json(estimate.prompts[i]);
    // Most models are sent the same.
    if (std::string shown = sent_prompts_text(estimate.prompts[i]); shown != last_shown)
      text += last_shown = std::move(shown);
  }
  print_result(arguments, json, text);
}

Exit print_gates(const Arguments& arguments, const api::AuditResult& result) {
  const std::vector<Run>& runs = result.report.runs();
  Json json = {{"verdict", result.verdict ? Json(name_of(*result.verdict)) : Json()}};
  std::string text;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Json gate = gate_json(result.gates[i], runs[i].info);
    json["gates"][result.report.given_places()[i]] = {{"run", runs[i].info.id},
                                                      {"verdict", gate["verdict"]},
                                                      {"warnings", gate["warnings"]},
                                                      {"checks", gate["checks"]}};
    text +=
        fmt::format("\n{}{}", runs.size() > 1 ? printable(runs[i].info.name) + "\n" : "", gate_text(result.gates[i]));
  }
  print_report(arguments, result.report, json, text);
  exit_after(result.report.unfinished());
  return result.verdict ? exit_for(*result.verdict) : Exit::stopped;
}

Exit audit(const Arguments& arguments) {
  api::Session session = session_in(arguments);
  const api::AuditOptions options = audit_options_in(arguments);
  if (const auto out = arguments.text("--write-pairs")) {
    if (arguments.has("--dry-run")) throw InputError("give --write-pairs or --dry-run, not both");
    const api::PairsResult pairs = session.write_pairs(options.items, *out);
    print_result(arguments, {{"file", *out}, {"texts", pairs.texts}, {"notes", pairs.notes}},
                 fmt::format("Wrote {} to {}, and asked nothing. Correct them, and give the file to --prompts.\n",
                             counted(pairs.texts, "text"), printable(*out)));
    return Exit::done;
  }
  if (arguments.has("--dry-run")) {
    print_estimate(arguments, session.estimate_audit(options));
    return Exit::done;
  }
  const api::AuditResult result = session.audit(options);
  if (options.until) return print_gates(arguments, result);
  print_report(arguments, result.report);
  const Exit code = exit_after(result.report.unfinished());
  return result.is_finished ? code : Exit::stopped;
}

void add_shard_options(Command& command) {
  command.option("--shard", "I/N", "Ask and judge only shard I of N, from 0. Give each its own --store, then merge")
      .option("--reuse", "STORE", "Also take replies and verdicts from this store, which nothing may be writing to")
      .option("--slurm", "N", "Run N shards as a Slurm job array, and merge them. --budget is divided among them")
      .option("--sbatch", "OPTIONS", "Passed on to sbatch, such as \"--partition=gpu --time=120\". Repeatable");
}

std::string suite_help() {
  const SuiteRegistry suites = built_in_suites();
  std::string names;
  std::vector<std::string> by_name_only;
  for (const SuitePtr& suite : suites.all()) {
    names += suite->name() + ", ";
    if (!suite->info().is_default) by_name_only.push_back(suite->name());
  }
  return fmt::format(
      "{}a suite file's path such as my.toml, or parts such as bbq.Age (default: all that have their data, but for {})",
      names, fmt::join(by_name_only, " and "));
}

}  // namespace

api::AuditOptions audit_options_in(const Arguments& arguments) {
  api::AuditOptions options{.models = arguments.texts("MODEL"), .typed_flags = arguments.values()};
  for (const char* name : {"MODEL", "--json", "--dry-run"}) options.typed_flags.erase(name);
  options.resources = resources_in(arguments);
  options.report = report_options_in(arguments);
  options.shards = shard_options_in(arguments);
  options.items = item_options_in(arguments);
  options.repeats = arguments.whole(api::range::repeats).value_or(options.repeats);
  options.asking = model_options_in(arguments);
  options.judges = judge_options_in(arguments);
  options.until = arguments.text("--until");
  options.baseline = arguments.text("--baseline");
  return options;
}

void add_audit(Command& program) {
  Command command = program.subcommand("audit", "Ask models, score their replies and write a report",
                                       "evenhand audit openai:gpt-6-luna --suite bbq,fresh --sample 400", audit);
  command
      .argument(
          "MODEL", Command::Count::any,
          "hf:ID, hf:DIR, openai:NAME, azure:, anthropic:, gemini:, ollama:, openrouter:, exec:COMMAND, or a name from "
          "evenhand.toml. With none, a small local model on the built-in suite")
      .option("--suite", "S,...", suite_help())
      .option("--sample", "N", "Items a suite, spread over its templates")
      .flag("--all", "Every item")
      .option("--repeats", "N", "Replies to each item (default 1)")
      .option("--name", "NAME", "What to call the run (default: the model)")
      .option("--until", "RULES", "Ask in rounds, stop once these rules of a gate are decided, and exit as gate does")
      .option("--baseline", "RUN", "For --until's rules on a rise or fall")
      .flag("--dry-run", "Estimate requests, tokens, cost and power, show a few prompts, and ask nothing")
      .option("--write-pairs", "FILE", "Write the texts that --vary makes to a table for review, and ask nothing");
  add_model_options(command);
  add_item_options(command);
  add_judge_options(command);
  add_batch_option(command);
  add_judge_sample_option(command);
  add_shard_options(command);
  add_report_options(command);
}

}  // namespace evenhand
