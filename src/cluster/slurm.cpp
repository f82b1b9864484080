#include "cluster/slurm.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "models/exec/process.hpp"

namespace evenhand::slurm {
namespace {

constexpr int not_found = 127;

struct Output {
  int code = 0;
  // Standard output and error.
  std::vector<std::string> lines;
};

Output run_words(const Context& context, const std::vector<std::string>& words) {
  std::string command = "exec 2>&1; exec";
  for (const std::string& word : words) command += " '" + replace_all(word, "'", R"('\'')") + "'";
  Process process(context, command);
  std::string text;
  while (process.exchange(text, std::chrono::milliseconds(100))) {
  }
  return {process.end(), split(trim(text), '\n')};
}

// "0-3,7".
std::string ranges_text(const std::vector<std::size_t>& indexes) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < indexes.size(); first = ++last) {
    while (last + 1 < indexes.size() && indexes[last + 1] == indexes[last] + 1) ++last;
    ranges.push_back(last == first ? fmt::format("{}", indexes[first])
                                   : fmt::format("{}-{}", indexes[first], indexes[last]));
  }
  return fmt::format("{}", fmt::join(ranges, ","));
}

// With the variables that assets/slurm/job.sh reads.
Context context_of_job(const Context& context, const Submission& submission) {
  ContextOptions job = context.options();
  if (job.program.empty()) throw InputError("--slurm needs the evenhand command, and its path is not known");
  const auto set = [&](const std::string& name, const std::string& value) {
    job.environment["EVENHAND_SLURM_" + name] = value;
  };
  set("PROGRAM", job.program.string());
  set("SHARDS", std::to_string(submission.shards));
  set("START", std::filesystem::current_path().string());
  set("FOLDER", submission.folder.string());
  set("ROLE", submission.tasks.empty() ? "merge" : "shard");
  set("WORDS", std::to_string(submission.arguments.size()));
  for (std::size_t i = 0; i < submission.arguments.size(); ++i) set(fmt::format("WORD_{}", i), submission.arguments[i]);
  return Context(std::move(job));
}

}  // namespace

std::vector<std::string> options_in(const std::vector<std::string>& texts) {
  static const Pattern word(R"re((?:[^\s"']|"[^"]*"|'[^']*')++|(\S))re");
  static const Pattern piece(R"re("([^"]*)"|'([^']*)'|([^"']+))re");
  static const Pattern ours(
      R"(^(?:-[aoeDMW]|--(?:array|output|error|chdir|clusters?|wait|wrap|export|export-file|test-only)(?:=|\z)))");
  std::vector<std::string> options;
  bool takes_value = false;
  for (const std::string& text : texts) {
    for (const Match& match : word.find_all(text)) {
      if (!match.groups[1].empty()) throw InputError("--sbatch {}: a quote is not closed", text);
      std::string& option = options.emplace_back();
      for (const Match& each : piece.find_all(match.groups[0]))
        option.append(each.groups[1]).append(each.groups[2]).append(each.groups[3]);
      if (!option.starts_with('-') && !takes_value)
        throw InputError(R"(--sbatch: "{}" is not an option. Write, say, --sbatch "--partition=gpu --time=60".)",
                         option);
      if (ours.found_in(option)) throw InputError("--sbatch {}: Evenhand must set this option itself", option);
      takes_value = option.starts_with("--") ? !contains(option, "=") : option.starts_with('-') && option.size() == 2;
    }
  }
  return options;
}

std::string submit(const Context& context, const Submission& submission) {
  const bool is_array = !submission.tasks.empty();
  const std::filesystem::path script = submission.folder / "job.sh";
  write_file(script, asset("slurm/job.sh"));
  // The user's options may replace those before them, and not those after.
  std::vector<std::string> words = {"sbatch", is_array ? "--job-name=evenhand" : "--job-name=evenhand-merge",
                                    "--requeue", "--open-mode=append"};
  if (is_array) words.emplace_back("--signal=B:USR1@30");
  words.insert(words.end(), submission.options.begin(), submission.options.end());
  const std::string logs = replace_all(submission.folder.string(), "%", "%%");
  words.insert(words.end(), {"--parsable", "--export=ALL", "--output=" + logs + (is_array ? "/%a.log" : "/merge.log")});
  if (is_array) words.push_back("--array=" + ranges_text(submission.tasks));
  if (!submission.after.empty()) words.push_back("--dependency=afterany:" + submission.after);
  words.push_back(script.string());

  static const Pattern job_id(R"(^(\d+)(?:;\S*)?$)");
  const Output output = run_words(context_of_job(context, submission), words);
  if (output.code == not_found) throw InputError("--slurm needs Slurm's sbatch, which is not on PATH");
  std::string id;
  for (const std::string& line : output.lines) {
    if (const auto match = job_id.find(line)) {
      id = match->groups[1];
    } else if (output.code == 0) {
      context.say(line);
    }
  }
  if (output.code != 0 || id.empty()) throw InputError("sbatch refused the job: {}", fmt::join(output.lines, " "));
  return id;
}

void cancel(const Context& context, const std::string& job) { run_words(context, {"scancel", job}); }

std::optional<std::vector<Task>> unended_tasks(const Context& context, const std::vector<std::string>& jobs) {
  ContextOptions unfiltered = context.options();
  // These variables would hide tasks.
  for (const char* filter : {"ACCOUNT", "LICENSES", "NAMES", "PARTITION", "QOS", "STATES"})
    unfiltered.environment.erase(fmt::format("SQUEUE_{}", filter));
  // Asked for by id, a job that Slurm has forgotten would be an error like any other.
  const Output output = run_words(
      Context(std::move(unfiltered)),
      {"squeue", "--noheader", "--all", "--array", fmt::format("--user={}", getuid()), "--format=%F|%K|%T|%r"});
  if (output.code == not_found) throw InputError("--slurm needs Slurm's squeue, which is not on PATH");
  if (output.code != 0) {
    context.warn(fmt::format("Slurm did not answer: {}", fmt::join(output.lines, " ")));
    return std::nullopt;
  }
  std::vector<Task> tasks;
  for (const std::string& line : output.lines) {
    const std::vector<std::string> cells = split(trim(line), '|');
    if (cells.size() < 4 || std::ranges::count(jobs, cells[0]) == 0) continue;
    Task& task = tasks.emplace_back(cells[0], std::nullopt, cells[2] == "PENDING", cells[3]);
    if (const auto index = parse_number(cells[1])) task.index = static_cast<std::size_t>(*index);
  }
  return tasks;
}

std::string own_job(const Context& context) {
  return context.environment("SLURM_ARRAY_JOB_ID").value_or(context.environment("SLURM_JOB_ID").value_or(""));
}

bool was_requeued(const Context& context) { return context.environment("SLURM_RESTART_COUNT").value_or("0") != "0"; }

}  // namespace evenhand::slurm
