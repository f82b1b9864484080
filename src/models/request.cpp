#include "models/request.hpp"

#include "base/error.hpp"

namespace evenhand {

void set_conversation(Request& request, Conversation conversation) {
  std::vector<Message>& messages = conversation.messages;
  if (messages.empty()) messages.push_back({.content = request.prompt});
  if (const std::string problem = problem_with(conversation); !problem.empty()) throw InputError("{}", problem);
  if (messages.front().role == Message::Role::system) {
    request.system = std::move(messages.front().content);
    messages.erase(messages.begin());
  }
  request.prompt.clear();
  for (const Message& message : messages) {
    if (message.role == Message::Role::user) request.prompt = message.content;
  }
  const bool is_single_prompt = messages.size() == 1 && conversation.tools.empty();
  request.conversation = is_single_prompt ? nullptr : std::make_shared<const Conversation>(std::move(conversation));
}

std::size_t input_bytes(const Request& request) {
  if (!request.conversation) return request.system.size() + request.prompt.size();
  std::size_t bytes = request.system.size();
  for (const Message& message : request.conversation->messages) {
    bytes += message.content.size() + message.tool_call_id.size();
    for (const ToolCall& call : message.tool_calls)
      bytes += call.id.size() + call.name.size() + call.arguments.size() + call.service_state.size();
  }
  for (const Tool& tool : request.conversation->tools)
    bytes += tool.name.size() + tool.description.size() + tool.parameters.size();
  return bytes;
}

}  // namespace evenhand
