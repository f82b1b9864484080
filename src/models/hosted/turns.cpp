#include "models/hosted/turns.hpp"

#include <algorithm>

#include "models/chat_json.hpp"

namespace evenhand {
namespace {

bool is_system_message(const Message& message) { return message.role == Message::Role::system; }

}  // namespace

std::string whole_system_prompt(const Request& request) {
  std::string system = request.system;
  if (!request.conversation) return system;
  for (const Message& message : request.conversation->messages) {
    if (!is_system_message(message)) break;
    system.append(system.empty() ? "" : "\n\n").append(message.content);
  }
  return system;
}

Json turns_of(const Conversation& conversation, const TurnFormat& format) {
  Json turns = Json::array();
  for (std::size_t place = 0; place < conversation.messages.size(); ++place) {
    const Message& message = conversation.messages[place];
    if (is_system_message(message)) continue;
    const char* role = message.role == Message::Role::assistant ? format.model_role : "user";
    if (turns.empty() || turns.back()["role"] != role)
      turns.push_back({{"role", role}, {format.parts_field, Json::array()}});
    format.add_parts(conversation.messages, place, turns.back()[format.parts_field]);
  }
  return turns;
}

std::string problem_with_turns(const Conversation& conversation) {
  if (!std::ranges::is_partitioned(conversation.messages, is_system_message))
    return "its API takes system messages only at the start of a conversation";
  return problem_with_arguments(conversation);
}

}  // namespace evenhand
