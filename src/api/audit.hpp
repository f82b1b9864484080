#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/gate.hpp"
#include "api/options.hpp"
#include "api/ranges.hpp"
#include "api/report.hpp"
#include "run/audit.hpp"
#include "run/sent_prompts.hpp"

namespace evenhand::api {

// Spreads an audit over processes and machines.
struct ShardOptions {
  // Ask and judge only this shard.
  std::optional<Shard> only;
  // A store to take replies and verdicts from as well. Nothing may be writing to it.
  std::optional<std::string> reuse;
  // Run this many shards as a Slurm job array, and merge them. The budget is divided among them.
  std::optional<std::uint64_t> slurm;
  // Passed on to sbatch. Each text may hold several options, with a shell's quotes.
  std::vector<std::string> sbatch;
};

namespace range {
inline constexpr WholeRange slurm{"--slurm", 1, most_shards};
}

// Reads "I/N". Throws InputError.
Shard parse_shard(const std::string& text);

// From a flag's name, such as "--seed", to its values. A flag that takes none has "true".
using Flags = std::map<std::string, std::vector<std::string>>;

struct AuditOptions {
  // With none, a small local model; and then, with no suite or prompts either, the built-in suite alone.
  std::vector<std::string> models;
  ModelOptions asking;
  ItemOptions items;
  // Replies to each item.
  std::uint64_t repeats = 1;
  JudgeOptions judges;
  Resources resources;
  ShardOptions shards;
  ReportOptions report;
  // A gate's rules. The audit then asks in rounds, and stops once they are decided.
  std::optional<std::filesystem::path> until;
  // The run that those rules' rises and falls are measured from.
  std::optional<std::string> baseline;
  // A run records the command that repeats it, and Slurm's jobs are given one. A command line sets this, to keep the
  // user's spelling there. If it is empty, the flags are written from the options.
  Flags typed_flags;
};

struct AuditResult {
  Report report;
  // False if any model's run is unfinished or was never begun.
  bool is_finished = false;
  // With `until`: one for each of the report's runs, in its order.
  std::vector<Gate> gates;
  // The worst of them. Unset if the audit was interrupted, or stopped by a fault.
  std::optional<Decision> verdict;
};

// One entry for each model.
struct AuditEstimate {
  std::vector<DryRun> runs;
  // A few of the prompts that it would be sent.
  std::vector<std::vector<SentPrompt>> prompts;
};

struct PairsResult {
  // One for each row and group.
  std::size_t texts = 0;
  // How many rows were varied, and why not the others.
  std::vector<std::string> notes;
};

}  // namespace evenhand::api
