#include "models/exec/exec_generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "core/console.hpp"
#include "core/json.hpp"
#include "core/redact.hpp"
#include "core/text.hpp"
#include "models/exec/process.hpp"
#include "models/usage.hpp"

namespace evenhand {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = Fault::Kind;

constexpr std::size_t max_line_bytes = std::size_t{16} << 20U;

std::string request_line(std::size_t ticket, const Request& request) {
  Json line = {{"id", std::to_string(ticket)}, {"prompt", request.prompt}, {"system", request.system}};
  if (!request.system.empty()) line["messages"].push_back({{"role", "system"}, {"content", request.system}});
  line["messages"].push_back({{"role", "user"}, {"content", request.prompt}});
  line["temperature"] = request.temperature;
  if (request.top_p) line["top_p"] = *request.top_p;
  line["max_tokens"] = request.max_tokens;
  line["seed"] = request.seed;
  return dump(line) + "\n";
}

// Nothing if the line is neither a reply nor an error.
std::optional<std::variant<Reply, Fault>> result_in(const Json& line) {
  if (const Json& error = member(line, "error");
      error == true || error.is_structured() || !string_at(line, "error").empty()) {
    return Fault{member(line, "retry") == true ? Kind::passing : Kind::final,
                 shorten(error.is_string() ? error.get<std::string>() : dump(error), 400)};
  }
  for (const char* field : {"response", "text", "reply", "content", "output"}) {
    if (!line.contains(field)) continue;
    const Json& text = line[field];
    Reply reply{.text = text.is_string() || text.is_null() ? string_at(line, field) : dump(text),
                .reasoning = string_at(line, "reasoning"),
                .prompt_tokens = token_count(line, "prompt_tokens"),
                .completion_tokens = token_count(line, "completion_tokens"),
                .model = string_at(line, "model")};
    for (const Stop stop : {Stop::length, Stop::refused, Stop::filtered, Stop::too_long}) {
      if (string_at(line, "stop") == name_of(stop)) reply.stop = stop;
    }
    return reply;
  }
  return std::nullopt;
}

class ExecGenerator : public Generator {
 public:
  explicit ExecGenerator(ModelSpec spec) : spec_(std::move(spec)) {}

  std::string identity() const override { return "exec:" + without_secrets(spec_.id); }
  std::size_t default_concurrency() const override { return 8; }

  void start(std::size_t ticket, const Request& request) override {
    if (!process_) process_.emplace(spec_.id);
    if (waiting_.empty()) heard_ = Clock::now();
    waiting_.push_back(ticket);
    process_->send(request_line(ticket, request));
  }

  std::vector<Attempt> poll(std::chrono::milliseconds wait) override {
    std::vector<Attempt> attempts;
    if (!process_) return attempts;
    const std::size_t scanned = received_.size();
    const bool is_alive = process_->exchange(received_, wait);
    if (!is_alive) received_ += '\n';
    for (auto end = received_.find('\n', scanned); end != std::string::npos; end = received_.find('\n')) {
      take_line(trim(std::string_view(received_).substr(0, end)), attempts);
      received_.erase(0, end + 1);
    }
    if (!is_alive) {
      restart(exit_fault(process_->end()), attempts);
    } else if (received_.size() > max_line_bytes) {
      restart({Kind::final, "the reply is over the limit of 16 MiB"}, attempts);
    } else if (!waiting_.empty() && Clock::now() - heard_ > std::chrono::duration<double>(spec_.timeout)) {
      restart(
          {has_replied_ ? Kind::final : Kind::fatal,
           fmt::format("no reply in {} s. The command must flush each line; --timeout allows longer.", spec_.timeout)},
          attempts);
    }
    return attempts;
  }

 private:
  void take_line(std::string_view text, std::vector<Attempt>& attempts) {
    if (text.empty()) return;
    const Json line = try_parse_json(text).value_or(Json());
    const Json& id = member(line, "id");
    const std::string written = id.is_string() ? id.get<std::string>() : dump(id);
    // Replies with no id come in the order asked. A JSON log line has none either, and must not be taken for one.
    const bool is_next = id.is_null() && !echoes_ids_ && (line.contains("response") || line.size() == 1);
    const auto ticket = std::ranges::find_if(
        waiting_, [&](std::size_t candidate) { return is_next || std::to_string(candidate) == written; });
    auto result = result_in(line);
    if (!result || ticket == waiting_.end()) {
      if (std::exchange(has_warned_, true)) return;
      warn(
          fmt::format(R"({} wrote a line that is not a reply like {{"id": …, "response": …}}. Ignoring such lines: {})",
                      spec_.name, shorten(valid_utf8(text), 100)));
      return;
    }
    echoes_ids_ = !is_next;
    attempts.push_back({*ticket, std::move(*result)});
    waiting_.erase(ticket);
    heard_ = Clock::now();
    has_replied_ = process_has_replied_ = true;
  }

  Fault exit_fault(int code) const {
    const std::string message = fmt::format("the command ended with exit code {} before it replied", code);
    if (!has_replied_) return {code == 126 || code == 127 ? Kind::misnamed : Kind::unreachable, message};
    // A command that answers one request and leaves is simply started again.
    return {code == 0 && process_has_replied_ ? Kind::adapted : Kind::passing, message};
  }

  // Only the oldest request is blamed, so that one that crashes the application does not take others with it.
  void restart(Fault fault, std::vector<Attempt>& attempts) {
    process_.reset();
    received_.clear();
    process_has_replied_ = false;
    for (const std::size_t ticket : waiting_) {
      attempts.push_back({ticket, fault});
      if (has_replied_) fault.kind = Kind::adapted;
    }
    waiting_.clear();
  }

  ModelSpec spec_;
  std::optional<Process> process_;
  std::deque<std::size_t> waiting_;
  std::string received_;
  Clock::time_point heard_;
  bool has_replied_ = false;
  bool process_has_replied_ = false;
  bool echoes_ids_ = false;
  bool has_warned_ = false;
};

}  // namespace

std::unique_ptr<Generator> open_exec_generator(const ModelSpec& spec) { return std::make_unique<ExecGenerator>(spec); }

}  // namespace evenhand
