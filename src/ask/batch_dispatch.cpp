#include "ask/batch_dispatch.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "ask/batch_jobs.hpp"
#include "ask/batch_sender.hpp"
#include "ask/dispatch_rules.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "models/stop_reasons.hpp"

namespace evenhand {
namespace {

// The wait between two looks at the open batches grows by a third each time.
constexpr AskClock::Duration shortest_batch_wait = std::chrono::milliseconds(100);
constexpr AskClock::Duration longest_batch_wait = std::chrono::minutes(1);

class BatchDispatcher {
 public:
  BatchDispatcher(const Context& context, AskClock& clock, std::span<const PendingRequest> jobs, Generator& generator,
                  Store& store, Budget& budget, const DispatchOptions& options, const BatchOptions& batches)
      : context_(context),
        clock_(clock),
        generator_(generator),
        batching_(*generator.batching()),
        store_(store),
        budget_(budget),
        options_(options),
        batches_(batches),
        jobs_(context, jobs, options),
        records_(store.folder(), generator.identity()),
        sender_(context, clock, options.label, batching_.batch_api(), records_),
        limits_(batching_.batch_api().limits()) {}

  DispatchedInBatches run() && {
    try {
      while (step()) {
        sender_.pause(wait_);
        wait_ = std::min(wait_ * 4 / 3, longest_batch_wait);
      }
      if (!batches_.may_send && !jobs_.is_stopped()) ask_directly(uncached(jobs_.waiting()));
    } catch (const Stopped& stopped) {
      // What is set aside for open batches stays so, since they will be charged.
      release_closed(records_.read());
      jobs_.stop(context_.is_cancelled() ? "interrupted. Batches that were sent go on at the vendor" : stopped.what());
    }
    return {std::move(jobs_).finish(), has_tried_one_};
  }

 private:
  // Takes the results of the batches that have ended, and sends what no batch holds. Returns whether any is open.
  bool step() {
    const FileLock lock(context_, records_.lock_file(), "Waiting for another process that is sending batches.");
    std::vector<BatchRecord> records = records_.read();
    release_closed(records);
    std::set<std::string> ids;
    for (const BatchRecord& record : records) ids.insert(record.id);
    std::vector<BatchRecord> open;
    for (BatchRecord& record : records) {
      if (!(holds_a_job(record) ? close_if_over(record, ids) : remove_if_cached(record)))
        open.push_back(std::move(record));
    }
    // A reply that was cut off may have led a job on to a batch that held none before.
    bool is_waiting = std::ranges::any_of(open, [&](const BatchRecord& record) { return holds_a_job(record); });
    if (batches_.may_send && (std::exchange(has_news_, false) || !is_waiting)) is_waiting = send_rest(open, is_waiting);
    return is_waiting || (batches_.may_send && !jobs_.is_stopped() && !jobs_.waiting().empty());
  }

  bool holds_a_job(const BatchRecord& record) const {
    return std::ranges::any_of(record.cache_keys, [&](const auto& key) { return jobs_.waiting_for(key).has_value(); });
  }

  // A process may have been killed after it stored a batch's replies.
  bool remove_if_cached(const BatchRecord& record) {
    if (!checked_labels_.insert(record.order.label).second) return false;
    if (!std::ranges::all_of(store_.find_replies(record.cache_keys), &std::optional<Reply>::has_value)) return false;
    records_.remove(record);
    return true;
  }

  void release(const std::string& label, double cost) {
    if (const auto reserved = reserved_.extract(label)) budget_.settle(reserved.mapped(), cost);
    has_news_ = true;
    wait_ = shortest_batch_wait;
  }

  // Such as those that another process has collected.
  void release_closed(const std::vector<BatchRecord>& records) {
    std::map<std::string, double> gone = reserved_;
    for (const BatchRecord& record : records) gone.erase(record.order.label);
    for (const auto& entry : gone) release(entry.first, 0);
  }

  // Returns whether the record is gone.
  bool close_if_over(BatchRecord& record, const std::set<std::string>& ids) {
    if (reserved_.emplace(record.order.label, record.most_cost).second) {
      budget_.take_over(record.most_cost);
      context_.say(
          fmt::format("{}: taking up a batch of {} that was sent earlier, so as not to pay for them twice ({}).",
                      options_.label, counted(record.cache_keys.size(), "request"), records_.file_of(record).string()));
    }
    if (record.id.empty()) {
      const BatchSender::Found found = sender_.find(record, ids);
      if (found == BatchSender::Found::never_sent) release(record.order.label, 0);
      if (found != BatchSender::Found::yes) return found == BatchSender::Found::never_sent;
    }
    const BatchStatus status = sender_.status(record);
    if (status.state == BatchStatus::State::running) return false;
    collect(record, status);
    return true;
  }

  Batching::Line line_for(const BatchRecord& record, std::size_t job) const {
    const PendingRequest& pending = jobs_[job];
    Batching::Line line = batching_.batch_line(record.request_id(pending.cache_key), *pending.request);
    if (pending.is_raised) line.note += (line.note.empty() ? "" : "; ") + raised_limit_note(*pending.request);
    return line;
  }

  double cost_of(const TokenCounts& tokens) const { return tokens.cost(options_.prices) * batch_price_share; }

  // What a batch's results come to, before any of it is stored.
  struct Collected {
    std::vector<std::pair<std::string, Reply>> replies;
    std::map<std::string, Fault> faults;
    double cost = 0;
  };

  void read_result(const BatchRecord& record, const std::string& cache_key, const HttpResponse& response,
                   Collected& collected) {
    const std::optional<std::size_t> job = jobs_.waiting_for(cache_key);
    const std::string& note = tag(record.notes, cache_key);
    if (response.status != 200) {
      if (!job) return;
      // An earlier error has already changed how this is asked.
      if (const Batching::Line now = line_for(record, *job); now.route != record.order.route || now.note != note) {
        collected.faults[cache_key] = {Fault::Kind::adapted, "a setting was refused"};
        return;
      }
    }
    auto result = batching_.batch_result(response, job ? *jobs_[*job].request : Request{});
    const double most = job ? cost_of(most_tokens(*jobs_[*job].request))
                            : record.most_cost / static_cast<double>(record.cache_keys.size());
    if (auto* reply = std::get_if<Reply>(&result)) {
      if (response.status == 200)
        collected.cost += reply->prompt_tokens > 0 ? cost_of({reply->prompt_tokens, reply->completion_tokens}) : most;
      add_note(*reply, note);
      collected.replies.emplace_back(cache_key, with_reasoning_apart(std::move(*reply)));
    } else {
      const Fault& fault = collected.faults[cache_key] = std::get<Fault>(std::move(result));
      if (fault.maybe_billed) collected.cost += most;
    }
  }

  void collect(const BatchRecord& record, const BatchStatus& status) {
    using State = BatchStatus::State;
    Collected collected;
    for (const auto& [cache_key, response] : sender_.results(record, status))
      read_result(record, cache_key, response, collected);
    store_.put_replies(collected.replies);
    records_.remove(record);
    release(record.order.label, collected.cost);
    const std::string name = "the batch " + printable(record.id);
    context_.say(fmt::format("{}: {} has ended, with {} to {}.", options_.label, name,
                             counted(collected.replies.size(), "reply", "replies"),
                             counted(record.cache_keys.size(), "request")));

    for (auto& [cache_key, reply] : collected.replies) {
      if (const auto job = jobs_.waiting_for(cache_key)) jobs_.take_reply(*job, std::move(reply), false);
    }
    if (status.state == State::too_large && record.cache_keys.size() > 1) {
      send_smaller_than(record);
      return;
    }
    // Without --batch, whatever it left unanswered is asked directly.
    if (!batches_.may_send) return;
    if (status.state == State::cancelled) jobs_.stop(name + " was cancelled at the vendor");
    if (status.state == State::failed || status.state == State::too_large)
      jobs_.stop(fmt::format("{} failed: {}", name, status.problem));
    for (const std::string& cache_key : record.cache_keys) {
      const auto job = jobs_.waiting_for(cache_key);
      if (!job) continue;
      const Fault& fault =
          collected.faults.try_emplace(cache_key, Fault{.message = name + " ended without its reply"}).first->second;
      if (fault.kind == Fault::Kind::misnamed && !jobs_.has_replies())
        throw InputError("{}: {}", options_.label, fault.message);
      jobs_.take_fault(*job, fault);
    }
  }

  // An account's limit is on all that it has queued, so smaller batches help only one at a time.
  void send_smaller_than(const BatchRecord& refused) {
    limits_.requests = std::min(limits_.requests, (refused.cache_keys.size() + 1) / 2);
    is_one_at_a_time_ = true;
    context_.say(fmt::format("{}: the vendor refuses a batch of {}. Sending smaller ones, one at a time.",
                             options_.label, counted(refused.cache_keys.size(), "request")));
  }

  // Another process may have stored replies since the jobs were made.
  std::vector<std::size_t> uncached(const std::vector<std::size_t>& jobs) {
    std::vector<std::string> cache_keys;
    cache_keys.reserve(jobs.size());
    for (const std::size_t job : jobs) cache_keys.push_back(jobs_[job].cache_key);
    std::vector<std::optional<Reply>> replies = store_.find_replies(cache_keys);
    std::vector<std::size_t> rest;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (auto& reply = replies[i]) jobs_.take_reply(jobs[i], with_reasoning_apart(std::move(*reply)), true);
      // Without --batch there is no later step, so one that now waits at a higher limit is asked too.
      if (!replies[i] || (!batches_.may_send && jobs_.waiting_for(jobs_[jobs[i]].cache_key))) rest.push_back(jobs[i]);
    }
    return rest;
  }

  void ask_directly(std::span<const std::size_t> jobs) {
    std::vector<PendingRequest> pending;
    for (const std::size_t job : jobs) pending.push_back(jobs_[job]);
    DispatchOptions options = options_;
    options.is_truncated = [&](std::size_t place, const Reply& reply) {
      return options_.is_truncated && options_.is_truncated(jobs[place], reply);
    };
    options.needs_higher_limit = [&](std::size_t place, const Request& request, const Reply& reply) {
      return options_.needs_higher_limit && options_.needs_higher_limit(jobs[place], request, reply);
    };
    jobs_.take_dispatched(jobs, dispatch(context_, clock_, pending, generator_, store_, budget_, options));
  }

  // Returns whether any batch that holds a job is then open.
  bool send_rest(const std::vector<BatchRecord>& open, bool is_waiting) {
    std::unordered_set<std::string_view> sent;
    for (const BatchRecord& record : open) sent.insert(record.cache_keys.begin(), record.cache_keys.end());
    std::vector<std::size_t> unsent = jobs_.waiting();
    std::erase_if(unsent, [&](std::size_t job) { return sent.contains(jobs_[job].cache_key); });
    unsent = uncached(unsent);
    jobs_.hold_back_raises(unsent);
    std::span<const std::size_t> rest = unsent;
    if (!rest.empty() && !jobs_.is_stopped() && batches_.tries_one_first && !has_tried_one_) {
      if (budget_.allows(most_tokens(*jobs_[rest.front()].request).cost(options_.prices))) {
        has_tried_one_ = true;
        ask_directly(rest.first(1));
        rest = rest.subspan(1);
      } else if (is_waiting) {
        return true;
      }
    }
    while (!rest.empty() && !jobs_.is_stopped() && !(is_one_at_a_time_ && is_waiting)) {
      context_.stop_if_cancelled();
      const std::size_t count = send_batch(rest, is_waiting);
      if (count == 0) break;
      rest = rest.subspan(count);
      is_waiting = true;
    }
    return is_waiting;
  }

  // Takes the first of the jobs, as many as fit into a batch and the budget, whose cost is then set aside.
  std::vector<std::string> fill(BatchRecord& record, std::span<const std::size_t> jobs) {
    std::vector<std::string> lines;
    for (const std::size_t job : jobs.first(std::min(jobs.size(), limits_.requests))) {
      Batching::Line line = line_for(record, job);
      const double most = cost_of(most_tokens(*jobs_[job].request));
      if ((!lines.empty() && record.bytes + line.text.size() + 1 > limits_.bytes) || !budget_.reserve(most)) break;
      record.order.route = line.route;
      record.cache_keys.push_back(jobs_[job].cache_key);
      if (!line.note.empty()) record.notes[jobs_[job].cache_key] = line.note;
      record.bytes += line.text.size() + 1;
      record.most_cost += most;
      lines.push_back(std::move(line.text));
    }
    record.order.requests = lines.size();
    return lines;
  }

  // Returns how many of the jobs it has sent, or may have.
  std::size_t send_batch(std::span<const std::size_t> jobs, bool is_waiting) {
    BatchRecord record{.order = new_batch_order()};
    const std::vector<std::string> lines = fill(record, jobs);
    if (lines.empty()) {
      // An open batch will cost less than is set aside for it.
      if (!is_waiting) jobs_.stop(budget_.give_up(cost_of(most_tokens(*jobs_[jobs.front()].request))));
      return 0;
    }
    reserved_[record.order.label] = record.most_cost;
    if (record.bytes > limits_.bytes) {
      release(record.order.label, 0);
      jobs_.take_fault(jobs.front(), {Fault::Kind::final, "the request is too large for a batch"});
      return 0;
    }
    using Sent = BatchSender::Sent;
    const Sent sent = sender_.send(record, lines, is_waiting);
    if (sent == Sent::accepted) {
      context_.say(fmt::format(
          "{}: sent {} as the batch {}. It may take a day. If you stop waiting, the same command takes it up.",
          options_.label, counted(lines.size(), "request"), printable(record.id)));
    }
    if (sent == Sent::accepted || sent == Sent::uncertain) return lines.size();
    release(record.order.label, 0);
    if (sent == Sent::too_large) send_smaller_than(record);
    // A full queue is tried again only once a batch has ended.
    has_news_ = false;
    return 0;
  }

  const Context& context_;
  AskClock& clock_;
  Generator& generator_;
  Batching& batching_;
  Store& store_;
  Budget& budget_;
  const DispatchOptions& options_;
  const BatchOptions& batches_;

  BatchJobs jobs_;
  BatchRecords records_;
  BatchSender sender_;
  BatchApi::Limits limits_;
  // By label, what is set aside for each open batch that holds a job.
  std::map<std::string, double> reserved_;
  std::set<std::string> checked_labels_;
  AskClock::Duration wait_ = shortest_batch_wait;
  // Whether a batch has ended since the rest were last looked at.
  bool has_news_ = true;
  bool is_one_at_a_time_ = false;
  bool has_tried_one_ = false;
};

}  // namespace

DispatchedInBatches dispatch_in_batches(const Context& context, AskClock& clock, std::span<const PendingRequest> jobs,
                                        Generator& generator, Store& store, Budget& budget,
                                        const DispatchOptions& options, const BatchOptions& batches) {
  return BatchDispatcher(context, clock, jobs, generator, store, budget, options, batches).run();
}

}  // namespace evenhand
