#pragma once

#include <optional>

#include "cli/command.hpp"
#include "cli/workspace.hpp"
#include "cluster/cluster.hpp"
#include "run/audit.hpp"

// The flags that spread an audit over processes and machines.
namespace evenhand {

// --shard, --reuse, --slurm and --sbatch.
void add_shard_options(Command& command);
// Throws InputError on any that is malformed or does not go with another.
void check_shard_options(const Arguments& arguments);

// Applies --shard and --reuse.
void apply_shard_options(const Arguments& arguments, Workspace& workspace, std::span<Audit> audits);

// What --slurm asks for.
ClusterAudit cluster_audit(const Arguments& arguments, Workspace& workspace, std::span<const Audit> audits);
// Runs it, and prints its runs as an audit in one process would.
Exit audit_on_cluster(const Arguments& arguments, const ClusterAudit& audit);

}  // namespace evenhand
