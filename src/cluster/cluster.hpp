#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"

namespace evenhand {

// An audit to run as a Slurm job array, with a merge after it.
struct ClusterAudit {
  // Where the merge goes. The caller must not hold it open, since another machine will write to it.
  std::filesystem::path store;
  // As `audit_fingerprint` gives it. Repeating a command finds its jobs and shards by this.
  std::string fingerprint;
  std::size_t shards = 1;
  // What each shard is run with, apart from its --shard, --store, --reuse and --budget.
  std::vector<std::string> audit_arguments;
  // For the merge's report.
  std::vector<std::string> report_arguments;
  std::vector<std::string> sbatch_options;
  // US dollars for all shards together.
  std::optional<double> budget;
};

struct ClusterResult {
  // The ids of the merged runs.
  std::vector<std::string> runs;
  bool is_finished = false;
};

// Submits the shards that are not done, unless their jobs are still there, and shows progress until the merge has
// ended. Throws Stopped when cancelled, which leaves the jobs running, and if nothing could be merged.
ClusterResult run_on_cluster(const Context& context, const ClusterAudit& audit);

}  // namespace evenhand
