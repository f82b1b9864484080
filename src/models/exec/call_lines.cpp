#include "models/exec/call_lines.hpp"

#include <algorithm>
#include <utility>

#include "models/stop_reasons.hpp"

namespace evenhand {
namespace {

Reply as_whole_reply(Reply line) {
  add_note(line, R"(lines with tool calls and no response were taken for whole replies. Add "response": "" to them)");
  return line;
}

}  // namespace

std::optional<Reply> CallLines::take(const std::string& id, Reply line) {
  add_held_calls(id, line);
  if (has_ended_with_calls_ && !has_traced_) {
    taken_at_once_.insert(id);
    return as_whole_reply(std::move(line));
  }
  held_[id] = std::move(line);
  return std::nullopt;
}

void CallLines::complete(const std::string& id, Reply& reply) {
  if (add_held_calls(id, reply)) has_responded_after_ = true;
}

bool CallLines::add_held_calls(const std::string& id, Reply& reply) {
  auto held = held_.extract(id);
  if (!held) return false;
  has_traced_ = true;
  std::vector<ToolCall>& calls = held.mapped().tool_calls;
  // A reply may list again the calls that its trace showed.
  std::erase_if(calls, [&](const ToolCall& call) { return std::ranges::count(reply.tool_calls, call) > 0; });
  reply.tool_calls.insert(reply.tool_calls.begin(), calls.begin(), calls.end());
  return true;
}

Reply CallLines::release(const std::string& id) {
  has_ended_with_calls_ = true;
  return as_whole_reply(std::move(held_.extract(id).mapped()));
}

}  // namespace evenhand
