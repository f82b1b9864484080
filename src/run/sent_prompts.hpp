#pragma once

#include <string>
#include <vector>

#include "ask/asker.hpp"
#include "base/context.hpp"
#include "run/selection.hpp"

// What an audit's model is sent, seen before anything is.
namespace evenhand {

// Throws InputError if the model's system prompt holds a slot, which nothing would fill, or if items have their own.
void check_system_prompt(const Context& context, const ModelSpec& spec, const Selection& selection);

struct SentPrompt {
  std::string suite;
  std::string id;
  std::string system;
  std::string prompt;
  // Whether `prompt` is a conversation, with its speakers named.
  bool is_transcript = false;
};

// A few of the run's prompts: each suite's first, or for a single suite its first few.
std::vector<SentPrompt> sample_of_prompts(const Asker& asker, const Run& planned);

}  // namespace evenhand
