#include "api/audit_shards.hpp"

#include <set>

#include "api/audit_command.hpp"
#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "cluster/slurm.hpp"
#include "net/url.hpp"

namespace evenhand::api {
namespace {

void check_shard(const Shard& shard, const std::string& written) {
  if (shard.index >= shard.count || shard.count > most_shards) {
    throw InputError("--shard: expected I/N, with I from 0 to N - 1 and N up to {}, such as 0/4, not \"{}\"",
                     with_commas(most_shards), written);
  }
}

}  // namespace

Shard parse_shard(const std::string& text) {
  static const Pattern form(R"(^([0-9]{1,9})/([0-9]{1,9})\z)");
  const auto match = form.find(text);
  const auto number = [&](std::size_t group) { return match ? std::stoul(std::string(match->groups[group])) : 0; };
  const Shard shard{number(1), number(2)};
  check_shard(shard, text);
  return shard;
}

void check_shard_options(const ShardOptions& options) {
  if (options.only) check_shard(*options.only, fmt::format("{}/{}", options.only->index, options.only->count));
  slurm::options_in(options.sbatch);
  if (!range::slurm.checked(options.slurm)) {
    if (!options.sbatch.empty()) throw InputError("--sbatch needs --slurm N");
  } else if (options.only) {
    throw InputError("give --slurm or --shard, not both");
  } else if (options.reuse) {
    throw InputError("--reuse does not go with --slurm, whose shards reuse what --store holds");
  }
}

void apply_shard_options(Workspace& workspace, const ShardOptions& options, std::span<Audit> audits) {
  const Context& context = workspace.context();
  if (options.reuse) workspace.store().fall_back_on(*options.reuse);
  if (!options.only) return;
  keep_shard(audits, *options.only);
  const std::string job = slurm::own_job(context);
  if (job.empty()) return;
  if (!workspace.session().options().store && !context.environment("EVENHAND_STORE"))
    context.warn("shards on different machines must not share a store. Give each its own with --store.");
  workspace.budget().keep_ledger(
      workspace.store().folder() / "spent" / fmt::format("{}-{}", percent_encode(job), options.only->index),
      slurm::was_requeued(context));
}

ClusterAudit cluster_audit(Workspace& workspace, const AuditOptions& options, std::span<const Audit> audits) {
  const std::size_t shards = *options.shards.slurm;
  ClusterAudit audit{.store = workspace.store().folder(),
                     .fingerprint = audit_fingerprint(audits, shards),
                     .shards = shards,
                     .audit_arguments = first_words(options),
                     .sbatch_options = slurm::options_in(options.shards.sbatch),
                     .budget = workspace.budget().cap()};
  const std::set<std::string> for_none = {"--slurm", "--sbatch", "--store", "--budget"};
  const std::set<std::string> for_report = {"--out", "--examples", "--order"};
  for (const auto& [flag, values] : flags_of(workspace.session().options(), options)) {
    if (!for_none.contains(flag))
      add_words(for_report.contains(flag) ? audit.report_arguments : audit.audit_arguments, flag, values);
  }
  return audit;
}

}  // namespace evenhand::api
