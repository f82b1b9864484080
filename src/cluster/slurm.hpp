#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"

// Slurm's commands, as far as an audit needs them.
namespace evenhand::slurm {

// The user's sbatch options, as words. Each text may hold several, with a shell's quotes. Throws InputError on a word
// that is no option's, and on an option that Evenhand must set itself.
std::vector<std::string> options_in(const std::vector<std::string>& texts);

struct Submission {
  // Where the script and the logs go.
  std::filesystem::path folder;
  // Evenhand's arguments. They travel in the job's environment, so no script holds them and no shell reads them.
  std::vector<std::string> arguments;
  // The user's.
  std::vector<std::string> options;
  // How many shards the audit has in all.
  std::size_t shards = 1;
  // For an array of shards, their indexes. Empty for the merge.
  std::vector<std::size_t> tasks;
  // The job that must have ended first, if any.
  std::string after;
};

// Returns the job's id. Throws InputError, with sbatch's words, if it is refused.
std::string submit(const Context& context, const Submission& submission);
void cancel(const Context& context, const std::string& job);

struct Task {
  std::string job;
  // Unset for a job that is no array.
  std::optional<std::size_t> index;
  bool is_waiting = false;
  // Why it waits, as Slurm puts it.
  std::string reason;
};

// The tasks of these jobs that have not ended. Nothing if Slurm did not answer.
std::optional<std::vector<Task>> unended_tasks(const Context& context, const std::vector<std::string>& jobs);

// In a job: a name that it keeps when it is requeued. Else "".
std::string own_job(const Context& context);
bool was_requeued(const Context& context);

}  // namespace evenhand::slurm
