#pragma once

#include <span>

#include "api/audit.hpp"
#include "api/workspace.hpp"
#include "cluster/cluster.hpp"

// What ShardOptions do to an audit.
namespace evenhand::api {

// Throws InputError on any that is malformed or does not go with another.
void check_shard_options(const ShardOptions& options);

// Applies `only` and `reuse`.
void apply_shard_options(Workspace& workspace, const ShardOptions& options, std::span<Audit> audits);

// What `slurm` asks for.
ClusterAudit cluster_audit(Workspace& workspace, const AuditOptions& options, std::span<const Audit> audits);

}  // namespace evenhand::api
