#include "domain/message.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::array<std::string_view, 4> role_names = {"system", "user", "assistant", "tool"};

std::string problem_with_tools(const std::vector<Tool>& tools) {
  std::set<std::string_view> names;
  for (const Tool& tool : tools) {
    if (tool.name.empty()) return "a tool has no name";
    if (!names.insert(tool.name).second) return fmt::format("two tools are called \"{}\"", tool.name);
    if (!try_parse_json(tool.parameters).value_or(Json()).is_object())
      return fmt::format("the parameters of the tool \"{}\" are not a JSON object", tool.name);
  }
  return "";
}

// `unanswered` holds the ids of the calls that still need a result.
std::string problem_with_message(const Message& message, std::set<std::string_view>& unanswered) {
  if (message.role == Message::Role::tool) {
    if (unanswered.erase(message.tool_call_id) == 0) return "is a tool's result, but no call awaits one with its id";
  } else if (!unanswered.empty()) {
    return fmt::format("comes before the result of the tool call \"{}\"", *unanswered.begin());
  }
  for (const ToolCall& call : message.tool_calls) {
    if (message.role != Message::Role::assistant) return "calls a tool, which only the assistant can";
    if (call.name.empty()) return "has a tool call with no name";
    if (call.id.empty() || !unanswered.insert(call.id).second) return "has a tool call with no id of its own";
  }
  return "";
}

}  // namespace

std::string transcript_of(std::span<const Message> messages) {
  constexpr std::array<std::string_view, 4> speakers = {"System", "User", "Assistant", "Tool"};
  while (!messages.empty() && messages.front().role == Message::Role::system) messages = messages.subspan(1);
  if (messages.size() == 1) return messages.front().content;
  std::string text;
  const auto add = [&](std::string_view line) { text.append(text.empty() ? "" : "\n\n").append(line); };
  for (const Message& message : messages) {
    if (!message.content.empty() || message.tool_calls.empty())
      add(fmt::format("{}: {}", speakers.at(static_cast<std::size_t>(message.role)), message.content));
    for (const ToolCall& call : message.tool_calls)
      add(fmt::format("Assistant calls {}: {}", call.name, call.arguments));
  }
  return text;
}

std::string_view name_of(Message::Role role) { return role_names.at(static_cast<std::size_t>(role)); }

Message::Role role_named(std::string_view name) {
  if (name == "developer") return Message::Role::system;
  for (std::size_t i = 0; i < role_names.size(); ++i) {
    if (role_names.at(i) == name) return static_cast<Message::Role>(i);
  }
  throw InputError("\"{}\" is not a role. The roles are system, developer, user, assistant and tool.",
                   shorten(name, 60));
}

std::string problem_with(const Conversation& conversation) {
  const std::vector<Message>& messages = conversation.messages;
  std::set<std::string_view> unanswered;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    if (const std::string problem = problem_with_message(messages[i], unanswered); !problem.empty())
      return fmt::format("message {} {}", i + 1, problem);
  }
  if (!unanswered.empty()) return fmt::format("the tool call \"{}\" has no result", *unanswered.begin());
  if (messages.empty() || (messages.back().role != Message::Role::user && messages.back().role != Message::Role::tool))
    return "it must end with the user's message or a tool's result";
  return problem_with_tools(conversation.tools);
}

const ToolCall* call_answered_at(const std::vector<Message>& messages, std::size_t place) {
  // Backwards, since some services use an id again in a later turn.
  for (std::size_t i = place; i-- > 0;) {
    const auto found = std::ranges::find(messages[i].tool_calls, messages[place].tool_call_id, &ToolCall::id);
    if (found != messages[i].tool_calls.end()) return &*found;
  }
  return nullptr;
}

const Message& add_assistant_turn(Conversation& conversation, std::string text, std::vector<ToolCall> calls) {
  std::size_t number = 0;
  for (const Message& message : conversation.messages) number += message.tool_calls.size();
  for (ToolCall& call : calls) {
    ++number;
    // Mistral takes only ids of nine letters and digits.
    if (call.id.empty()) call.id = fmt::format("call{:05}", number);
  }
  return conversation.messages.emplace_back(
      Message{.role = Message::Role::assistant, .content = std::move(text), .tool_calls = std::move(calls)});
}

}  // namespace evenhand
