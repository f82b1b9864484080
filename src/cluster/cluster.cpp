#include "cluster/cluster.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cluster/slurm.hpp"
#include "store/store.hpp"

namespace evenhand {
namespace {

// Shards whose logs are quoted at one time.
constexpr std::size_t most_quoted = 4;

// The last line, or the reason for a stop without the advice that follows it.
std::string last_line_of(const std::filesystem::path& log) {
  constexpr std::streamoff tail = 2000;
  std::ifstream file(log, std::ios::ate);
  if (file) file.seekg(std::max<std::streamoff>(0, file.tellg() - tail));
  std::string last;
  bool follows_stop = false;
  for (std::string line; std::getline(file, line);) {
    const bool is_stop = line.starts_with("stopped: ");
    const bool is_advice = std::exchange(follows_stop, is_stop) && !is_stop;
    if (!trim(line).empty() && !is_advice) last = line;
  }
  return last;
}

// An audit's folder in the store: its job script and logs, a store for each shard, and a mark for each that is done.
// assets/slurm/job.sh writes the marks.
class ClusterJobs {
 public:
  ClusterJobs(Context context, const ClusterAudit& audit)
      : context_(std::move(context)),
        audit_(audit),
        folder_(std::filesystem::absolute(audit.store) / "slurm" / audit.fingerprint.substr(0, 12)),
        lock_(context_, folder_ / "lock", "Waiting for another process that is following the same audit.") {
    if (has("jobs")) jobs_ = split(trim(read_file(folder_ / "jobs")), ' ');
  }

  ClusterResult run() {
    const auto tasks = slurm::unended_tasks(context_, jobs_);
    // Two jobs must never write to one shard's store.
    if (!tasks) throw Stopped("cannot tell whether this audit is already running. Repeat the command later.");
    if (!tasks->empty()) {
      context_.say(fmt::format("Following Slurm jobs {}, which are still there.", fmt::join(jobs_, " and ")));
    } else if (!has("merge.done") || !undone().empty()) {
      submit();
    }
    follow();
    return collect();
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool has(const std::string& name) const { return std::filesystem::exists(folder_ / name); }
  std::filesystem::path log_of(std::size_t shard) const { return folder_ / fmt::format("{}.log", shard); }

  std::vector<std::size_t> undone() const {
    std::vector<std::size_t> shards;
    for (std::size_t shard = 0; shard < audit_.shards; ++shard) {
      if (!has(fmt::format("{}.done", shard))) shards.push_back(shard);
    }
    return shards;
  }

  std::string submit_shards(const std::vector<std::size_t>& shards) const {
    // What the store has already paid for. The shards cannot read the store itself, which others may be writing to.
    Store(folder_ / "earlier").absorb(Store(audit_.store), Store::Trust::all);
    std::vector<std::string> arguments = audit_.audit_arguments;
    arguments.push_back("--reuse=" + (folder_ / "earlier").string());
    if (audit_.budget)
      arguments.push_back(fmt::format("--budget={}", *audit_.budget / static_cast<double>(shards.size())));
    return slurm::submit(context_, {folder_, arguments, audit_.sbatch_options, audit_.shards, shards});
  }

  std::string submit_merge(const std::string& after) const {
    std::vector<std::string> arguments = {"merge", "--trust"};
    for (std::size_t shard = 0; shard < audit_.shards; ++shard) {
      arguments.push_back((folder_ / "stores" / std::to_string(shard)).string());
      std::filesystem::create_directories(arguments.back());
    }
    arguments.insert(arguments.end(), {"--json", "--store=" + std::filesystem::absolute(audit_.store).string()});
    arguments.insert(arguments.end(), audit_.report_arguments.begin(), audit_.report_arguments.end());
    return slurm::submit(context_, {folder_, arguments, audit_.sbatch_options, audit_.shards, {}, after});
  }

  void submit() {
    for (const char* name : {"merged.json", "merge.done"}) std::filesystem::remove(folder_ / name);
    const std::vector<std::size_t> shards = undone();
    jobs_.clear();
    const auto record = [&](const std::string& job) {
      jobs_.push_back(job);
      write_file(folder_ / "jobs", fmt::format("{}\n", fmt::join(jobs_, " ")));
    };
    try {
      if (!shards.empty()) record(submit_shards(shards));
      record(submit_merge(jobs_.empty() ? "" : jobs_.front()));
    } catch (const std::exception&) {
      for (const std::string& job : jobs_) slurm::cancel(context_, job);
      throw;
    }
    context_.say(fmt::format("Submitted {} of {} and their merge as Slurm {} {}. Logs: {}", shards.size(),
                             counted(audit_.shards, "shard"), jobs_.size() == 1 ? "job" : "jobs",
                             fmt::join(jobs_, " and "), folder_.string()));
  }

  std::string status_of(const std::vector<slurm::Task>& tasks) const {
    const std::vector<std::size_t> shards = undone();
    std::size_t running = 0;
    std::size_t waiting = 0;
    std::string reason;
    for (const slurm::Task& task : tasks) {
      if (!task.index || !std::ranges::binary_search(shards, *task.index)) continue;
      ++(task.is_waiting ? waiting : running);
      if (task.is_waiting && task.reason != "None") reason = " (" + task.reason + ")";
    }
    std::string text = fmt::format("Shards: {} of {} done", audit_.shards - shards.size(), audit_.shards);
    if (running > 0) text += fmt::format(", {} running", running);
    if (waiting > 0) text += fmt::format(", {} waiting{}", waiting, reason);
    if (shards.size() > running + waiting) text += fmt::format(", {} stopped", shards.size() - running - waiting);
    if (tasks.size() == 1 && !tasks.front().index)
      text += tasks.front().is_waiting ? "; the merge is waiting" : "; merging";
    return text;
  }

  void quote_running(const std::vector<slurm::Task>& tasks) const {
    std::size_t quoted = 0;
    for (const slurm::Task& task : tasks) {
      if (task.index && !task.is_waiting && quoted++ < most_quoted)
        context_.say(fmt::format("  shard {}: {}", *task.index, last_line_of(log_of(*task.index))));
    }
  }

  void follow() const {
    using namespace std::chrono_literals;
    const auto begun = Clock::now();
    auto quoted = begun;
    std::string shown;
    for (auto next = begun;; std::this_thread::sleep_for(50ms)) {
      if (context_.is_cancelled()) {
        throw Stopped("Interrupted. The jobs go on, and the same command follows them again. To end them: scancel {}",
                      fmt::join(jobs_, " "));
      }
      if (Clock::now() < next) continue;
      const auto tasks = slurm::unended_tasks(context_, jobs_);
      // Slurm is shared, so a long audit asks seldom.
      next = Clock::now() + std::clamp<Clock::duration>((Clock::now() - begun) / 20, 500ms, 30s);
      if (!tasks) continue;
      if (tasks->empty()) return;
      if (const std::string status = status_of(*tasks); status != shown) context_.say(shown = status);
      if (Clock::now() - quoted < 30s) continue;
      quoted = Clock::now();
      quote_running(*tasks);
    }
  }

  ClusterResult collect() const {
    // A network file system may remember that a file was absent, until its folder changes.
    std::filesystem::remove(folder_ / "jobs");
    const std::vector<std::size_t> shards = undone();
    for (std::size_t i = 0; i < std::min(shards.size(), most_quoted); ++i) {
      const std::string last = last_line_of(log_of(shards[i]));
      context_.say(fmt::format("shard {} did not finish: {}", shards[i], last.empty() ? "it left no log" : last));
    }
    const Json merged = try_parse_json(has("merged.json") ? read_file(folder_ / "merged.json") : "").value_or(Json());
    ClusterResult result{.is_finished = has("merge.done") && shards.empty()};
    for (const Json& run : member(merged, "runs")) result.runs.push_back(string_at(run, "id"));
    if (result.runs.empty()) {
      const std::string last = last_line_of(folder_ / "merge.log");
      throw Stopped("nothing was merged{}. The logs are in {}, and the same command resumes.",
                    last.empty() ? "" : " (" + last + ")", folder_.string());
    }
    if (result.is_finished) clear();
    return result;
  }

  // The store now has all that the shards had. The marks go first, so that none ever stands for a store that is gone.
  void clear() const {
    for (std::size_t shard = 0; shard < audit_.shards; ++shard)
      std::filesystem::remove(folder_ / fmt::format("{}.done", shard));
    std::error_code ignored;
    for (const char* name : {"merge.done", "merged.json", "stores", "earlier"})
      std::filesystem::remove_all(folder_ / name, ignored);
  }

  Context context_;
  const ClusterAudit& audit_;
  std::filesystem::path folder_;
  FileLock lock_;
  std::vector<std::string> jobs_;
};

}  // namespace

ClusterResult run_on_cluster(const Context& context, const ClusterAudit& audit) {
  return ClusterJobs(context, audit).run();
}

}  // namespace evenhand
