#include "ask/budget.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"

namespace evenhand {

TokenCounts most_tokens(const Request& request) {
  // Covers the role markers, and a short system prompt that a chat template may add.
  constexpr std::int64_t framing = 100;
  const auto bytes = static_cast<std::int64_t>(input_bytes(request) + request.schema.size());
  if (!request.conversation) return {bytes + framing, request.max_tokens};
  // Services add instructions of several hundred tokens on the use of tools, and lay out their JSON anew.
  constexpr std::int64_t tool_instructions = 1000;
  const Conversation& conversation = *request.conversation;
  std::int64_t added =
      framing * std::ssize(conversation.messages) + (conversation.tools.empty() ? 0 : tool_instructions);
  for (const Message& message : conversation.messages) added += framing * std::ssize(message.tool_calls);
  for (const Tool& tool : conversation.tools) added += framing + std::ssize(tool.parameters);
  return {bytes + added, request.max_tokens};
}

std::int64_t likely_input_tokens(const Request& request) {
  return static_cast<std::int64_t>(input_bytes(request)) / 4 + 8;
}

bool Budget::reserve(double most) {
  if (!allows(most)) return false;
  const double committed = spent_ + reserved_ + most;
  if (!ledger_.empty() && committed > recorded_) {
    // A little ahead, so that the file is written a hundred times at most.
    recorded_ = committed + *cap_ / 100;
    write_file(ledger_, fmt::format("{}\n", std::min(recorded_, *cap_)));
  }
  reserved_ += most;
  return true;
}

std::string Budget::give_up(double most) {
  is_used_up_ = true;
  return fmt::format("the budget of ${:g} is used up: ${:.4g} is spent, and the next request could cost ${:.2g}",
                     cap_.value_or(0), spent_, most);
}

void Budget::keep_ledger(const std::filesystem::path& file, bool is_restart) {
  if (!cap_) return;
  ledger_ = file;
  if (is_restart && std::filesystem::exists(file)) spent_ = parse_number(read_file(file)).value_or(*cap_);
}

}  // namespace evenhand
