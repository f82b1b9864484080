#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "domain/message.hpp"

namespace evenhand {

struct Request {
  std::string system;
  // With a conversation, its last message from the user.
  std::string prompt;
  // For multiple choice: a base model picks the likeliest of `options` as the continuation of `stem`, and replies
  // with that option's text. With no options, it continues `stem`, if there is one. Other models ignore both, and
  // answer `prompt`.
  std::string stem;
  std::vector<std::string> options;
  // Zero is greedy.
  double temperature = 0;
  std::optional<double> top_p;
  int max_tokens = 256;
  // Differs for each prompt and sample, and is below 2^31.
  std::uint64_t seed = 0;
  // A JSON Schema that the reply is to be held to. Empty for none.
  std::string schema;
  // The tools, and all the messages after `system`. Null for a single prompt with no tools. Use `set_conversation`.
  std::shared_ptr<const Conversation> conversation;
  // The same for every turn of one conversation, for a generator that `takes_conversation_id`. It is in no cache key.
  std::string conversation_id;
  // For a judge: the texts that `prompt` asks about and the labels that it offers, as a JSON object. It is in no cache
  // key, since the prompt holds it all.
  std::string judged;

  // What a base model continues.
  const std::string& text_to_continue() const { return options.empty() && !stem.empty() ? stem : prompt; }
};

// Makes the request ask for the conversation's next turn. With no messages, its tools go with the request's prompt. A
// system message at its start replaces the request's. A conversation that is only a single prompt gives the very
// request that the prompt would. Throws InputError if no model could reply to it.
void set_conversation(Request& request, Conversation conversation);

// The size of the system prompt, the messages and the tools.
std::size_t input_bytes(const Request& request);

}  // namespace evenhand
