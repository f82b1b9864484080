#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "ask/dispatch.hpp"
#include "ask/dispatch_rules.hpp"
#include "ask/query.hpp"

namespace evenhand {

// The jobs of a dispatch in batches: which still wait for a reply, and what each reply or fault means for its job.
class BatchJobs {
 public:
  BatchJobs(const Context& context, std::span<const PendingRequest> jobs, const DispatchOptions& options);

  const PendingRequest& operator[](std::size_t job) const { return jobs_[job]; }
  // In their order.
  std::vector<std::size_t> waiting() const;
  std::optional<std::size_t> waiting_for(const std::string& cache_key) const;

  // A reply that was cut off leaves its job waiting, under the key of a higher limit.
  void take_reply(std::size_t job, Reply reply, bool is_from_cache);
  // The job waits for another batch if that is worth a try.
  void take_fault(std::size_t job, const Fault& fault);
  // What came of asking these jobs directly.
  void take_dispatched(std::span<const std::size_t> jobs, const Dispatched& dispatched);

  // Leaves out the jobs at a higher token limit that are not worth their price yet, or at all.
  void hold_back_raises(std::vector<std::size_t>& jobs);

  // No more is sent after this. The first reason stands.
  void stop(const std::string& reason);
  bool is_stopped() const { return !stopped_.empty(); }
  bool has_replies() const { return result_.replies > 0; }
  Dispatched finish() &&;

 private:
  void end(std::size_t job);
  void answer(std::size_t job);

  const Context* context_;
  const DispatchOptions* options_;
  std::vector<PendingRequest> jobs_;
  std::unordered_map<std::string, std::size_t> waiting_;
  std::map<std::size_t, Query> raised_;
  std::vector<int> tries_;
  std::vector<bool> is_counted_;
  Progress progress_;

  JobTally tally_;
  std::size_t raised_replies_ = 0;
  bool has_refused_limit_ = false;
  std::string failures_of_direct_;
  std::string stopped_;
  Dispatched result_;
};

}  // namespace evenhand
