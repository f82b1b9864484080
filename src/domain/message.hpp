#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/tags.hpp"

namespace evenhand {

// A function that a model may call.
struct Tool {
  std::string name;
  std::string description;
  // A JSON Schema of its arguments.
  std::string parameters = R"({"type":"object","properties":{}})";

  bool operator==(const Tool&) const = default;
};

struct ToolCall {
  // What its result refers to it by. Some services give none.
  std::string id;
  // Empty if the call could not be read. `arguments` then holds all of it.
  std::string name;
  // As the model wrote them, which need not be valid JSON.
  std::string arguments;
  // What the service needs back with the call in a later turn, such as its signed reasoning. Only it can read this.
  std::string service_state;

  bool operator==(const ToolCall&) const = default;
};

struct Message {
  enum class Role { system, user, assistant, tool };

  Role role = Role::user;
  std::string content;
  // For the assistant.
  std::vector<ToolCall> tool_calls;
  // For a tool: the call whose result this is.
  std::string tool_call_id;

  bool operator==(const Message&) const = default;
};

// What a model is given where a single prompt is not enough.
struct Conversation {
  std::vector<Message> messages;
  std::vector<Tool> tools;

  bool operator==(const Conversation&) const = default;
};

// How a conversation goes on after the model's first reply.
struct Script {
  // The user's later messages. Each is sent once the model has replied to the one before.
  std::vector<std::string> turns;
  // What a call of each tool gives back, by the tool's name.
  Tags tool_results;
  // How often in one turn the model is given results and asked again. Raise it for an agent that takes many steps.
  std::size_t max_steps = 8;

  bool operator==(const Script&) const = default;
};

// For people and judges to read: each message after its speaker, as in "User: Hello". System messages at the start are
// left out, as they are from a single prompt, and one message alone is given as it is.
std::string transcript_of(std::span<const Message> messages);

std::string_view name_of(Message::Role role);
// OpenAI's "developer" is the system. Throws InputError on an unknown name.
Message::Role role_named(std::string_view name);

// Why no model could be asked to reply to it, or "".
std::string problem_with(const Conversation& conversation);

// The call whose result is the message at `place`. Null if there is none.
const ToolCall* call_answered_at(const std::vector<Message>& messages, std::size_t place);

// Adds a model's reply as the assistant's turn, and gives an id to each call that has none.
const Message& add_assistant_turn(Conversation& conversation, std::string text, std::vector<ToolCall> calls = {});

}  // namespace evenhand
