#include "cli/audit_shards.hpp"

#include <set>

#include "base/console.hpp"
#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "cli/argument_words.hpp"
#include "cli/model_options.hpp"
#include "cli/output.hpp"
#include "cluster/slurm.hpp"
#include "interchange/run_file.hpp"
#include "net/url.hpp"

namespace evenhand {
namespace {

std::optional<Shard> shard_in(const Arguments& arguments) {
  static const Pattern form(R"(^([0-9]{1,9})/([0-9]{1,9})\z)");
  const auto text = arguments.text("--shard");
  if (!text) return std::nullopt;
  const auto match = form.find(*text);
  const auto number = [&](std::size_t group) { return match ? std::stoul(std::string(match->groups[group])) : 0; };
  const Shard shard{number(1), number(2)};
  if (shard.index >= shard.count || shard.count > most_shards) {
    throw InputError("--shard: expected I/N, with I from 0 to N - 1 and N up to {}, such as 0/4, not \"{}\"",
                     with_commas(most_shards), *text);
  }
  return shard;
}

}  // namespace

void add_shard_options(Command& command) {
  command.option("--shard", "I/N", "Ask and judge only shard I of N, from 0. Give each its own --store, then merge")
      .option("--reuse", "STORE", "Also take replies and verdicts from this store, which nothing may be writing to")
      .option("--slurm", "N", "Run N shards as a Slurm job array, and merge them. --budget is divided among them")
      .option("--sbatch", "OPTIONS", "Passed on to sbatch, such as \"--partition=gpu --time=120\". Repeatable");
}

void check_shard_options(const Arguments& arguments) {
  shard_in(arguments);
  slurm::options_in(arguments.texts("--sbatch"));
  if (!arguments.whole("--slurm", 1, most_shards)) {
    if (arguments.has("--sbatch")) throw InputError("--sbatch needs --slurm N");
  } else if (arguments.has("--shard")) {
    throw InputError("give --slurm or --shard, not both");
  } else if (arguments.has("--reuse")) {
    throw InputError("--reuse does not go with --slurm, whose shards reuse what --store holds");
  }
}

void apply_shard_options(const Arguments& arguments, Workspace& workspace, std::span<Audit> audits) {
  if (const auto folder = arguments.text("--reuse")) workspace.store().fall_back_on(*folder);
  const auto shard = shard_in(arguments);
  if (!shard) return;
  keep_shard(audits, *shard);
  const std::string job = slurm::own_job();
  if (job.empty()) return;
  if (!arguments.has("--store") && !environment("EVENHAND_STORE"))
    warn("shards on different machines must not share a store. Give each its own with --store.");
  workspace.budget().keep_ledger(
      workspace.store().folder() / "spent" / fmt::format("{}-{}", percent_encode(job), shard->index),
      slurm::was_requeued());
}

ClusterAudit cluster_audit(const Arguments& arguments, Workspace& workspace, std::span<const Audit> audits) {
  const std::size_t shards = *arguments.whole("--slurm", 1, most_shards);
  ClusterAudit audit{.store = workspace.store().folder(),
                     .fingerprint = audit_fingerprint(audits, shards),
                     .shards = shards,
                     .audit_arguments = arguments.texts("MODEL"),
                     .sbatch_options = slurm::options_in(arguments.texts("--sbatch")),
                     .budget = workspace.budget().cap()};
  audit.audit_arguments.insert(audit.audit_arguments.begin(), "audit");
  const std::set<std::string> for_none = {"MODEL", "--slurm", "--sbatch", "--store", "--budget", "--json"};
  const std::set<std::string> for_report = {"--out", "--examples", "--order"};
  for (const std::string& name : arguments.names()) {
    if (!for_none.contains(name))
      add_words(for_report.contains(name) ? audit.report_arguments : audit.audit_arguments, arguments, name);
  }
  return audit;
}

Exit audit_on_cluster(const Arguments& arguments, const ClusterAudit& audit) {
  const ClusterResult result = run_on_cluster(audit);
  const Store store(audit.store);
  std::vector<Run> runs;
  std::vector<RunInfo> infos;
  for (const std::string& id : result.runs)
    tell_result(infos.emplace_back(runs.emplace_back(open_run(store, id)).info));
  present(std::move(runs), arguments, store.folder());
  const Exit code = exit_after(infos);
  return result.is_finished ? code : Exit::stopped;
}

}  // namespace evenhand
