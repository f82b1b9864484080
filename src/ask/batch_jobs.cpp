#include "ask/batch_jobs.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ask/dispatch_rules.hpp"

namespace evenhand {
namespace {

// Each try is another batch, which may take a day. One that the generator has learnt from counts for less.
constexpr int most_batch_tries = 9;
constexpr int tries_for_a_fault = 3;

}  // namespace

BatchJobs::BatchJobs(const Context& context, std::span<const PendingRequest> jobs, const DispatchOptions& options)
    : context_(&context),
      options_(&options),
      jobs_(jobs.begin(), jobs.end()),
      tries_(jobs.size()),
      is_counted_(jobs.size()),
      progress_(context, options.label, jobs.size()) {
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    if (!jobs_[job].is_raised) mark_unasked(jobs_[job]);
    waiting_[jobs_[job].cache_key] = job;
  }
}

std::vector<std::size_t> BatchJobs::waiting() const {
  const auto places = std::views::values(waiting_);
  std::vector<std::size_t> jobs(places.begin(), places.end());
  std::ranges::sort(jobs);
  return jobs;
}

std::optional<std::size_t> BatchJobs::waiting_for(const std::string& cache_key) const {
  const auto found = waiting_.find(cache_key);
  return found == waiting_.end() ? std::nullopt : std::optional(found->second);
}

void BatchJobs::end(std::size_t job) {
  waiting_.erase(jobs_[job].cache_key);
  progress_.advance();
}

void BatchJobs::answer(std::size_t job) {
  tally_.count_answer(job, jobs_[job], *options_);
  end(job);
}

void BatchJobs::take_reply(std::size_t job, Reply reply, bool is_from_cache) {
  PendingRequest& pending = jobs_[job];
  if (pending.is_raised && reply.stop == Stop::too_long) {
    take_fault(job, {Fault::Kind::final, "it is past the model's context"});
    return;
  }
  *pending.reply = std::move(reply);
  if (!is_from_cache && !is_counted_[job]) {
    is_counted_[job] = true;
    ++result_.replies;
  }
  if (pending.is_raised) {
    ++raised_replies_;
    result_.raised_cache_keys[job] = pending.cache_key;
  }
  std::optional<Query> higher = raised_query(job, pending, *options_);
  if (!higher) {
    answer(job);
    return;
  }
  waiting_.erase(pending.cache_key);
  const Query& query = raised_[job] = std::move(*higher);
  pending = {query.cache_key, &query.request, pending.reply, true};
  waiting_[pending.cache_key] = job;
  tries_[job] = 0;
}

void BatchJobs::take_fault(std::size_t job, const Fault& fault) {
  using Kind = Fault::Kind;
  const PendingRequest& pending = jobs_[job];
  if (pending.is_raised && fault.kind == Kind::final) {
    if (!std::exchange(has_refused_limit_, true)) warn_of_refused_limit(*context_, *options_, pending, fault.message);
    answer(job);
    return;
  }
  tally_.last_error = fault.message;
  if (!pending.is_raised) pending.reply->text = fault.message;
  if (fault.kind == Kind::fatal || fault.kind == Kind::misnamed) {
    stop(fault.message);
    return;
  }
  tries_[job] += fault.kind == Kind::adapted ? 1 : tries_for_a_fault;
  if (fault.kind != Kind::final && tries_[job] < most_batch_tries) return;
  ++tally_.failed;
  end(job);
  if (!options_->keep_going && is_most(tally_.failed, jobs_.size())) stop(most_fail_text(tally_.last_error));
}

void BatchJobs::take_dispatched(std::span<const std::size_t> jobs, const Dispatched& dispatched) {
  result_.replies += dispatched.replies;
  for (const auto& [place, cache_key] : dispatched.raised_cache_keys)
    result_.raised_cache_keys[jobs[place]] = cache_key;
  if (dispatched.is_cut_short) {
    stop(dispatched.stopped);
    return;
  }
  if (!dispatched.stopped.empty()) failures_of_direct_ = dispatched.stopped;
  for (const std::size_t job : jobs) {
    const Reply& reply = *jobs_[job].reply;
    ++(reply.stop == Stop::failed ? tally_.failed : tally_.answered);
    if (reply.stop == Stop::failed) tally_.last_error = reply.text;
    end(job);
  }
}

void BatchJobs::hold_back_raises(std::vector<std::size_t>& jobs) {
  // The first step up goes to all at once, since a trial would take as long as the batch.
  if (tally_.raises_helped > 0 || raised_replies_ < trial_raises) return;
  const auto is_raised = [&](std::size_t job) { return jobs_[job].is_raised; };
  if (tally_.raises_in_vain < trial_raises) {
    std::size_t tried = tally_.raises_in_vain;
    std::vector<std::size_t> kept;
    std::ranges::copy_if(jobs, std::back_inserter(kept),
                         [&](std::size_t job) { return !is_raised(job) || tried++ < trial_raises; });
    jobs = std::move(kept);
    return;
  }
  const auto beyond_help = static_cast<std::size_t>(std::ranges::count_if(jobs, is_raised));
  if (options_->keep_going || !tally_.are_most_truncated(beyond_help, options_->stored)) return;
  stop(most_truncated_text(*options_, true));
  jobs.clear();
}

void BatchJobs::stop(const std::string& reason) {
  if (stopped_.empty()) stopped_ = reason;
}

Dispatched BatchJobs::finish() && {
  result_.is_cut_short = is_stopped() && tally_.answered < jobs_.size();
  if (result_.is_cut_short) {
    result_.stopped = stopped_;
  } else {
    result_.stopped = tally_.failed > 0 ? failures_text(tally_.failed, tally_.last_error) : failures_of_direct_;
  }
  return std::move(result_);
}

}  // namespace evenhand
