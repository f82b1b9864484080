// A reply that has its request's id may come at any time. One that has none is known only by its place, and a skipped
// or extra line would shift every later one. An application without ids is therefore asked in batches, of one request
// unless it reads several before it answers, and a batch counts only if it had exactly one reply for each request.

#include "models/exec/exec_generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "base/redact.hpp"
#include "base/text.hpp"
#include "models/exec/call_lines.hpp"
#include "models/exec/lines.hpp"
#include "models/exec/process.hpp"
#include "models/stop_reasons.hpp"

namespace evenhand {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Kind = Fault::Kind;

constexpr std::size_t max_line_bytes = std::size_t{16} << 20U;
// How long an extra line is awaited after a batch that no request follows.
constexpr auto quiet_time = 20ms;

// Stores hold this text.
constexpr std::string_view no_id_note =
    "its replies have no id, so each was awaited before more was asked. Copy the request's id into its reply";

class ExecGenerator : public Generator {
 public:
  ExecGenerator(Context context, ModelSpec spec) : context_(std::move(context)), spec_(std::move(spec)) {}

  std::string identity() const override { return "exec:" + without_secrets(spec_.id); }
  std::size_t default_concurrency() const override { return 8; }
  std::string problem_with(const Conversation& /*conversation*/) const override { return ""; }

  void start(std::size_t ticket, const Request& request) override {
    // Tickets are used again, so a late duplicate that bore one could pass for another request's reply.
    const std::string id = std::to_string(next_id_++);
    queued_.push_back({ticket, id, request_line(id, request), request.conversation});
  }

  std::vector<RequestResult> poll(std::chrono::milliseconds wait) override {
    send_what_is_due();
    if (!process_) return {};
    // Asked before its output is read, so that the output holds all that it wrote before it read.
    const bool has_read_all = ids_ != Ids::echoed && process_->has_read_all();
    if (!has_read_all) unread_at_ = Clock::now();
    if (is_batch_answered()) wait = has_read_all && takes_brace_ && !queued_.empty() ? 0ms : 1ms;
    const bool was_answered = is_batch_answered();
    const bool is_alive = read_lines(wait);

    if (!breach_.empty()) {
      restart({Kind::fatal, breach_});
    } else if (ids_ == Ids::unknown && !held_.empty()) {
      begin_batches();
    }
    if (!process_) return std::exchange(ended_, {});
    if (!is_alive) {
      const bool was_closed = process_->is_input_closed();
      const int code = process_->end();
      // Some applications fail at the end of their input.
      if (code == 0 || was_closed) release_call_lines();
      const Fault fault = exit_fault(was_closed ? 0 : code);
      if (fault.kind == Kind::passing && has_had_first_brace()) takes_brace_ = false;
      if (is_batch_answered()) end_batch();
      restart(fault);
    } else if (received_.size() > max_line_bytes) {
      restart({Kind::final, "the reply is over the limit of 16 MiB"});
    } else if (Clock::now() - heard_ > timeout() && (!sent_.empty() || is_brace_sent_)) {
      time_out();
    } else if (process_->is_input_closed()) {
      // It is awaited until it ends.
    } else if (has_only_called()) {
      process_->close_input();
    } else if (was_answered && is_batch_answered() && has_read_all) {
      close_batch();
    }
    return std::exchange(ended_, {});
  }

  void abandon() override {
    if (!sent_.empty() || is_brace_sent_) stop_process();
    sent_.clear();
    queued_.clear();
  }

 private:
  enum class Ids { unknown, echoed, absent };

  struct Pending {
    std::size_t ticket = 0;
    std::string id;
    std::string line;
    // For its tools.
    std::shared_ptr<const Conversation> conversation;

    bool offers(const ToolCall& call) const {
      return conversation && std::ranges::count(conversation->tools, call.name, &Tool::name) > 0;
    }
  };

  std::chrono::duration<double> timeout() const { return std::chrono::duration<double>(spec_.timeout); }

  // Whether it has long had all that it was sent, and may be waiting for more before it answers.
  bool is_stalled() const {
    return held_.empty() && !call_lines_.holds(sent_.front().id) &&
           Clock::now() - unread_at_ > std::min<std::chrono::duration<double>>(stall_time_, timeout() / 2);
  }

  // Whether it has long been silent, after tool calls with no response for every request that it has.
  bool has_only_called() const {
    const auto is_held = [&](const Pending& request) { return call_lines_.holds(request.id); };
    return !sent_.empty() && std::ranges::all_of(sent_, is_held) && process_->has_read_all() &&
           Clock::now() - heard_ > std::min<std::chrono::duration<double>>(call_lines_.patience(), timeout() / 2);
  }

  void release_call_lines() {
    for (auto request = sent_.begin(); request != sent_.end();) {
      if (!call_lines_.holds(request->id)) {
        ++request;
        continue;
      }
      Reply reply = call_lines_.release(request->id);
      if (ids_ != Ids::echoed) add_note(reply, no_id_note);
      ended_.push_back({request->ticket, std::move(reply)});
      request = sent_.erase(request);
      has_replied_ = process_has_replied_ = true;
    }
  }

  bool is_batch_answered() const { return ids_ == Ids::absent && process_ && held_.size() >= sent_.size(); }

  // An application that fails here may take whatever it has read for a whole request.
  bool has_had_first_brace() const { return takes_brace_ && (batches_ == 0 ? is_brace_sent_ : batches_ == 1); }

  void send_next() {
    if (!process_) process_.emplace(context_, spec_.id);
    if (sent_.empty()) heard_ = Clock::now();
    unread_at_ = Clock::now();
    process_->send(std::string_view(queued_.front().line).substr(std::exchange(is_brace_sent_, false) ? 1 : 0));
    call_lines_.drop(queued_.front().id);
    sent_.push_back(std::move(queued_.front()));
    queued_.pop_front();
  }

  void send_what_is_due() {
    if (queued_.empty() || is_batch_answered() || (process_ && process_->is_input_closed())) return;
    std::size_t most = sent_.size() + queued_.size();
    if (ids_ == Ids::unknown) {
      if (sent_.empty() || (sent_.size() == 1 && !is_stalled())) most = 1;
    } else if (ids_ == Ids::absent) {
      if (!knows_batch_size_ && !sent_.empty() && is_stalled()) batch_size_ = sent_.size() + 1;
      most = held_.empty() ? batch_size_ : 0;
    }
    while (!queued_.empty() && sent_.size() < most) send_next();
  }

  // Returns false once its output has ended.
  bool read_lines(std::chrono::milliseconds wait) {
    const std::size_t scanned = received_.size();
    const bool is_alive = process_->exchange(received_, wait);
    if (!is_alive) received_ += '\n';
    std::size_t begin = 0;
    for (auto end = received_.find('\n', scanned); end != std::string::npos; end = received_.find('\n', begin)) {
      take_line(trim(std::string_view(received_).substr(begin, end - begin)));
      begin = end + 1;
    }
    received_.erase(0, begin);
    return is_alive;
  }

  // Returns whether the reply is whole. A call of an offered tool is, since it awaits the result.
  bool settle_calls(const Pending& request, const Json& line, Reply& reply) {
    const auto is_offered = [&](const ToolCall& call) { return request.offers(call); };
    if (!has_only_calls(line) || std::ranges::any_of(reply.tool_calls, is_offered)) {
      call_lines_.complete(request.id, reply);
      return true;
    }
    auto whole = call_lines_.take(request.id, reply);
    if (whole) reply = std::move(*whole);
    return whole.has_value();
  }

  void take_line(std::string_view text) {
    if (text.empty()) return;
    const Json line = try_parse_json(text).value_or(Json());
    const Json& id = member(line, "id");
    const std::string written = id.is_string() ? id.get<std::string>() : dump(id);
    const auto request = std::ranges::find(sent_, written, &Pending::id);
    // A JSON log line has no id either, and must not be taken for a reply.
    const bool awaits_one = sent_.size() == 1 && held_.empty();
    const bool lacks_id = id.is_null() && ids_ != Ids::echoed &&
                          (has_only_calls(line) ? awaits_one : line.contains("response") || line.size() == 1);
    auto result = result_in(line);
    Reply* reply = result ? std::get_if<Reply>(&*result) : nullptr;
    if (result && request != sent_.end()) {
      // Calls that came without an id could not be matched in its later requests.
      if (std::exchange(ids_, Ids::echoed) != Ids::echoed) call_lines_.drop(sent_.front().id);
      held_.clear();
      heard_ = Clock::now();
      if (reply != nullptr && !settle_calls(*request, line, *reply)) return;
      ended_.push_back({request->ticket, std::move(*result)});
      sent_.erase(request);
    } else if (result && lacks_id && !sent_.empty()) {
      // One too many spoils the batch, so more need not be kept.
      if (held_.size() > sent_.size()) return;
      heard_ = Clock::now();
      if (reply != nullptr && awaits_one && !settle_calls(sent_.front(), line, *reply)) return;
      held_.push_back(std::move(*result));
    } else if (result && call_lines_.was_taken_at_once(written)) {
      breach_ =
          "the command wrote more for a request after a line of tool calls alone, which was taken for its reply. End "
          "every reply with a line that has \"response\", and start afresh with a new --revision.";
    } else {
      // It numbers its replies itself, and each would land on a later request.
      if (ids_ == Ids::unknown && line.contains("response") && written == first_unsent_id())
        breach_ = "the command replied with an id that it was not sent. It must copy each request's id.";
      if (std::exchange(has_warned_, true)) return;
      context_.warn(
          fmt::format(R"({} wrote a line that is not a reply like {{"id": …, "response": …}} to a waiting request. )"
                      "Ignoring such lines: {}",
                      spec_.name, shorten(valid_utf8(text), 100)));
      return;
    }
    has_replied_ = process_has_replied_ = true;
  }

  std::string first_unsent_id() const { return queued_.empty() ? std::to_string(next_id_) : queued_.front().id; }

  // At the first reply that has no id.
  void begin_batches() {
    ids_ = Ids::absent;
    knows_batch_size_ = sent_.size() == 1;
    if (knows_batch_size_) return;
    // It is slow, or skipped the first, or reads several at once. Asking one alone, with time to spare, will tell.
    stall_time_ = 3 * (stall_time_ + Clock::now() - unread_at_);
    std::ranges::rotate(sent_, sent_.begin() + 1);
    ask_again();
  }

  // An application that has read on has written all that it will for the batch. The next request's opening brace is
  // sent ahead to see that.
  void close_batch() {
    if (!queued_.empty() && !is_brace_sent_ && takes_brace_) {
      process_->send("{");
      is_brace_sent_ = true;
      heard_ = Clock::now();
      return;
    }
    if ((queued_.empty() || !takes_brace_) && Clock::now() - heard_ < quiet_time) return;
    if (held_.size() > sent_.size() && is_first_batch_) {
      // The extra line may have been a greeting.
      queued_.insert(queued_.begin(), sent_.begin(), sent_.end());
      sent_.clear();
    }
    is_first_batch_ = false;
    if (!end_batch() || ++batches_ == most_batches_) stop_process();
    if (!queued_.empty()) send_next();
  }

  // Returns whether the batch had no line too many.
  bool end_batch() {
    const bool is_exact = sent_.empty() || held_.size() == sent_.size();
    for (std::size_t i = 0; i < sent_.size(); ++i) {
      if (auto* reply = std::get_if<Reply>(&held_[i])) add_note(*reply, no_id_note);
      if (!is_exact) held_[i] = unmatched("more replies than requests");
      ended_.push_back({sent_[i].ticket, std::move(held_[i])});
      knows_batch_size_ = true;
    }
    sent_.clear();
    held_.clear();
    return is_exact;
  }

  static Fault unmatched(std::string_view what) {
    return {.kind = Kind::final,
            .message = fmt::format("the command wrote {}, with no id to match them by. Write one line for each "
                                   "request, with the request's id.",
                                   what),
            .maybe_billed = true};
  }

  void time_out() {
    if (is_batch_answered()) {
      end_batch();
      stop_process();
    } else if (ids_ == Ids::absent && sent_.size() > 1 && !knows_batch_size_) {
      // More requests did not bring their replies, so it skipped one.
      batch_size_ = 1;
      knows_batch_size_ = true;
      ask_again();
    } else if (!held_.empty()) {
      for (const Pending& request : sent_) ended_.push_back({request.ticket, unmatched("fewer replies than requests")});
      sent_.clear();
      stop_process();
    } else if (has_had_first_brace()) {
      takes_brace_ = false;
      ask_again();
    } else {
      // One that stops answering at the same point after each start is from now on started again before that point.
      if (ids_ == Ids::absent && std::exchange(batches_at_timeout_, batches_) == batches_) most_batches_ = batches_;
      restart({has_replied_ ? Kind::final : Kind::fatal,
               fmt::format("no reply in {} s. The command must answer every request and flush each line; --timeout "
                           "allows longer.",
                           spec_.timeout)});
    }
  }

  Fault exit_fault(int code) const {
    const std::string message = fmt::format("the command ended with exit code {} before it replied", code);
    if (!has_replied_) return {code == 126 || code == 127 ? Kind::misnamed : Kind::unreachable, message};
    // A command that answers one request and leaves is simply started again.
    return {code == 0 && process_has_replied_ ? Kind::adapted : Kind::passing, message};
  }

  void stop_process() {
    process_.reset();
    received_.clear();
    held_.clear();
    is_first_batch_ = true;
    batches_ = 0;
    process_has_replied_ = is_brace_sent_ = false;
    breach_.clear();
  }

  // With a new process, so that no late reply to them can come.
  void ask_again() {
    stop_process();
    queued_.insert(queued_.begin(), sent_.begin(), sent_.end());
    sent_.clear();
  }

  // Only the oldest request is blamed, so that one that crashes the application does not take others with it.
  void restart(Fault fault) {
    stop_process();
    const bool blames_all = !has_replied_ || fault.kind == Kind::fatal;
    if (blames_all) std::ranges::move(std::exchange(queued_, {}), std::back_inserter(sent_));
    for (const Pending& request : sent_) {
      ended_.push_back({request.ticket, fault});
      if (!blames_all) fault.kind = Kind::adapted;
    }
    sent_.clear();
  }

  Context context_;
  ModelSpec spec_;
  std::optional<Process> process_;
  std::size_t next_id_ = 0;
  std::deque<Pending> queued_;
  std::deque<Pending> sent_;
  std::vector<RequestResult> ended_;
  std::string received_;
  Clock::time_point heard_;
  // When some of its input was last seen to be unread.
  Clock::time_point unread_at_;
  Clock::duration stall_time_ = 1s;
  Ids ids_ = Ids::unknown;
  bool has_replied_ = false;
  bool process_has_replied_ = false;
  bool has_warned_ = false;
  // What it wrote that leaves its replies in doubt.
  std::string breach_;
  CallLines call_lines_;

  // The batch's replies so far.
  std::vector<std::variant<Reply, Fault>> held_;
  std::size_t batch_size_ = 1;
  bool knows_batch_size_ = false;
  bool is_first_batch_ = true;
  bool is_brace_sent_ = false;
  bool takes_brace_ = true;
  // The batches that this process has answered, those that the last to time out had, and a limit on them, or 0.
  std::size_t batches_ = 0;
  std::size_t batches_at_timeout_ = 0;
  std::size_t most_batches_ = 0;
};

}  // namespace

std::unique_ptr<Generator> open_exec_generator(const Context& context, const ModelSpec& spec) {
  return std::make_unique<ExecGenerator>(context, spec);
}

bool was_matched_by_order(const Reply& reply) { return contains(reply.adapted, no_id_note); }

}  // namespace evenhand
