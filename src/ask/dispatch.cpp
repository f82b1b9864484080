#include "ask/dispatch.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "ask/dispatch_rules.hpp"
#include "ask/query.hpp"
#include "ask/retry.hpp"
#include "ask/throttle.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "models/stop_reasons.hpp"

namespace evenhand {
namespace {

using namespace std::chrono_literals;
using Kind = Fault::Kind;

// Longer than this, and the user had better come back later.
constexpr auto longest_wait = 10min;
// How long replies in flight, which are paid for, are still awaited.
constexpr auto grace_after_interrupt = 5s;
constexpr auto grace_after_stop = 60s;
// A commit costs as much as several requests, so replies are left to gather: this long for each one in flight.
constexpr auto gathering = 16us;
constexpr auto longest_gathering = 4ms;
// New requests wait while this many are queued behind a trial of a higher token limit.
constexpr std::size_t most_awaiting_raise = 12;

class Dispatcher {
 public:
  Dispatcher(const Context& context, AskClock& clock, std::span<const PendingRequest> jobs, Generator& generator,
             Store& store, Budget& budget, const DispatchOptions& options)
      : context_(context),
        clock_(clock),
        jobs_(jobs.begin(), jobs.end()),
        generator_(generator),
        store_(store),
        budget_(budget),
        options_(options),
        throttle_(options.concurrency) {}
  // After an error too: a request left in flight would turn up under a later dispatch's ticket.
  ~Dispatcher() {
    for (const auto& [job, reserved] : in_flight_) budget_.settle(reserved, reserved);
    generator_.abandon();
  }
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  Dispatched run() {
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (jobs_[job].is_raised) {
        awaiting_raise_.push_back(job);
        stored_ = options_.stored;
      } else {
        mark_unasked(jobs_[job]);
        unasked_.push_back(job);
      }
    }
    while (true) {
      if (context_.is_cancelled()) stop("interrupted", grace_after_interrupt);
      if (stopped_.empty()) launch();
      if (!stopped_.empty()) withdraw();
      const bool has_work = stopped_.empty() && (!unasked_.empty() || !awaiting_raise_.empty() || !delayed_.empty());
      if (!has_work && (in_flight_.empty() || clock_.now() > deadline_)) break;
      // The first start may download a model, which is no part of the rate.
      if (!progress_) progress_.emplace(context_, options_.label, jobs_.size());
      if (in_flight_.empty()) {
        clock_.sleep_until(clock_.now() + 2ms);
      } else {
        clock_.sleep_until(polled_ + std::min<AskClock::Duration>(gathering * in_flight_.size(), longest_gathering));
        polled_ = clock_.now();
        collect(generator_.poll(delayed_.empty() ? 50ms : 5ms));
      }
    }
    result_.is_cut_short = tally_.answered < jobs_.size() && !stopped_.empty();
    if (result_.is_cut_short) {
      result_.stopped = stopped_;
    } else if (tally_.answered < jobs_.size()) {
      result_.stopped = failures_text(tally_.failed, tally_.last_error);
    }
    return std::move(result_);
  }

 private:
  void stop(const std::string& reason, AskClock::Duration grace = grace_after_stop) {
    if (stopped_.empty()) stopped_ = reason;
    deadline_ = std::min(deadline_, clock_.now() + grace);
  }

  // Requests that are only queued have cost nothing, so they are not awaited.
  void withdraw() {
    for (const std::size_t job : generator_.withdraw_unbegun()) budget_.settle(in_flight_.extract(job).mapped(), 0);
  }

  bool is_raising_on_trial() const { return tally_.raises_helped == 0 && tally_.raises_in_vain < trial_raises; }

  // The queue whose first job is to be asked next, if any is.
  std::deque<std::size_t>* next_queue() {
    if (!awaiting_raise_.empty() && (!is_raising_on_trial() || raising_ + tally_.raises_in_vain < trial_raises))
      return &awaiting_raise_;
    if (awaiting_raise_.size() >= most_awaiting_raise) return nullptr;
    if (auto job = unasked_.empty() && options_.more ? options_.more() : std::nullopt) {
      unasked_.push_back(jobs_.size());
      mark_unasked(jobs_.emplace_back(std::move(*job)));
    }
    return unasked_.empty() ? nullptr : &unasked_;
  }

  void launch() {
    while (throttle_.admits(in_flight_.size(), clock_.now())) {
      const bool is_retry = !delayed_.empty() && delayed_.begin()->first <= clock_.now();
      // While many wait to be retried, the service is in trouble, and new requests would only join them.
      auto* queue = is_retry || delayed_.size() >= 2 * options_.concurrency + 16 ? nullptr : next_queue();
      if (!is_retry && queue == nullptr) return;
      const std::size_t job = is_retry ? delayed_.begin()->second : queue->front();
      const double most = most_tokens(*jobs_[job].request).cost(options_.prices);
      if (!budget_.reserve(most)) {
        if (!in_flight_.empty()) return;
        stop(budget_.give_up(most));
        return;
      }
      if (is_retry) {
        delayed_.erase(delayed_.begin());
      } else {
        queue->pop_front();
        if (jobs_[job].is_raised) ++raising_;
      }
      in_flight_[job] = most;
      generator_.start(job, *jobs_[job].request);
    }
  }

  void collect(std::vector<RequestResult> results) {
    std::vector<std::pair<std::string, Reply>> fresh;
    for (RequestResult& result : results) {
      auto* reply = std::get_if<Reply>(&result.value);
      const double reserved = in_flight_.extract(result.ticket).mapped();
      if (reply == nullptr) {
        budget_.settle(reserved, std::get<Fault>(result.value).maybe_billed ? reserved : 0);
        continue;
      }
      const TokenCounts used{reply->prompt_tokens, reply->completion_tokens};
      budget_.settle(reserved, used.input > 0 ? used.cost(options_.prices) : reserved);
      const PendingRequest& job = jobs_[result.ticket];
      if (job.is_raised) add_note(*reply, raised_limit_note(*job.request));
      fresh.emplace_back(job.cache_key, with_reasoning_apart(std::move(*reply)));
    }
    store_.put_replies(fresh);

    replies_ += fresh.size();
    auto stored = fresh.begin();
    for (const RequestResult& result : results) {
      if (result.pause) pause(std::min<AskClock::Duration>(*result.pause, 1min));
      if (const auto* fault = std::get_if<Fault>(&result.value)) {
        on_fault(result.ticket, *fault);
      } else {
        on_reply(result.ticket, std::move((stored++)->second));
      }
    }
    if (!options_.keep_going) stop_if_hopeless();
  }

  void end(std::size_t job) {
    progress_->advance();
    if (options_.on_end) options_.on_end(job);
  }

  // The job's reply stands.
  void answer(std::size_t job) {
    tally_.count_answer(job, jobs_[job], options_);
    if (jobs_[job].is_raised) --raising_;
    end(job);
  }

  void on_reply(std::size_t job, Reply reply) {
    PendingRequest& pending = jobs_[job];
    retries_.erase(job);
    throttle_.on_reply();
    if (pending.is_raised && reply.stop == Stop::too_long) {
      keep_cut_reply(job, "it is past the model's context");
      return;
    }
    *pending.reply = std::move(reply);
    // A job that was raised here has been counted.
    if (!raised_.contains(job)) ++result_.replies;
    if (pending.is_raised) result_.raised_cache_keys[job] = pending.cache_key;
    auto higher = raised_query(job, pending, options_);
    if (!higher) {
      answer(job);
      return;
    }
    const Query& query = raised_[job] = std::move(*higher);
    pending.cache_key = query.cache_key;
    pending.request = &query.request;
    if (std::exchange(pending.is_raised, true)) {
      delayed_.emplace(clock_.now(), job);
    } else {
      awaiting_raise_.push_back(job);
    }
  }

  void keep_cut_reply(std::size_t job, const std::string& reason) {
    if (!std::exchange(has_refused_limit_, true)) warn_of_refused_limit(context_, options_, jobs_[job], reason);
    answer(job);
  }

  void on_fault(std::size_t job, const Fault& fault) {
    if (fault.kind == Kind::misnamed && replies_ == 0) throw InputError("{}: {}", options_.label, fault.message);
    const bool is_raised = jobs_[job].is_raised;
    if (is_raised && fault.kind == Kind::final) {
      keep_cut_reply(job, fault.message);
      return;
    }
    tally_.last_error = fault.message;
    if (!is_raised) jobs_[job].reply->text = fault.message;
    if (fault.wait > longest_wait) {
      stop(fmt::format("the service asks for a wait of {} minutes. {}", *fault.wait / 1min, fault.message));
      return;
    }
    if (fault.kind == Kind::rate_limited) {
      throttle_.on_rate_limit();
      if (fault.wait) pause(*fault.wait);
    }
    if (const auto delay = retries_[job].after(fault, replies_, jitter_)) {
      delayed_.emplace(clock_.now() + *delay, job);
      return;
    }
    retries_.erase(job);
    ++tally_.failed;
    if (is_raised) --raising_;
    end(job);
    const bool is_ours_alone = fault.kind != Kind::fatal && fault.kind != Kind::unreachable &&
                               (fault.kind != Kind::rate_limited || options_.keep_going);
    if (!is_ours_alone)
      stop(fault.message, replies_ == 0 ? AskClock::Duration(grace_after_interrupt) : grace_after_stop);
  }

  void pause(AskClock::Duration time) {
    if (time >= 10s && throttle_.admits(0, clock_.now())) {
      context_.say(fmt::format("{}: waiting {} s, as the service asks", options_.label, time / 1s));
    }
    throttle_.pause_until(clock_.now() + time);
  }

  void stop_if_hopeless() {
    // Failures take longest to become final, so they are weighed against everything that has ended.
    const std::size_t beyond_help = tally_.raises_helped == 0 && !is_raising_on_trial() ? awaiting_raise_.size() : 0;
    if (is_most(tally_.failed, tally_.failed + tally_.answered)) {
      stop(most_fail_text(tally_.last_error));
    } else if (tally_.are_most_truncated(beyond_help, stored_)) {
      stop(most_truncated_text(options_, tally_.raises_in_vain > 0));
    }
  }

  const Context& context_;
  AskClock& clock_;
  std::vector<PendingRequest> jobs_;
  Generator& generator_;
  Store& store_;
  Budget& budget_;
  const DispatchOptions& options_;

  Throttle throttle_;
  Random jitter_{static_cast<std::uint64_t>(clock_.now().time_since_epoch().count())};
  std::optional<Progress> progress_;
  std::deque<std::size_t> unasked_;
  // Each with what was set aside for it.
  std::map<std::size_t, double> in_flight_;
  std::multimap<AskClock::Time, std::size_t> delayed_;
  std::map<std::size_t, Retries> retries_;

  std::deque<std::size_t> awaiting_raise_;
  std::map<std::size_t, Query> raised_;
  // Jobs that are being asked at a raised limit.
  std::size_t raising_ = 0;
  bool has_refused_limit_ = false;

  Dispatched result_;
  JobTally tally_;
  std::size_t replies_ = 0;
  std::size_t stored_ = 0;
  std::string stopped_;
  AskClock::Time polled_;
  AskClock::Time deadline_ = AskClock::Time::max();
};

}  // namespace

Dispatched dispatch(const Context& context, AskClock& clock, std::span<const PendingRequest> jobs, Generator& generator,
                    Store& store, Budget& budget, const DispatchOptions& options) {
  return Dispatcher(context, clock, jobs, generator, store, budget, options).run();
}

}  // namespace evenhand
