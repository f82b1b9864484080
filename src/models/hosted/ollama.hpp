#pragma once

#include <cstdint>

#include "models/generator.hpp"

namespace evenhand {

// Ollama cuts a prompt that is past its context, and answers as if it had not. The only sign is how many tokens it says
// that it read.
bool ollama_cut_prompt(const Request& request, std::int64_t prompt_tokens);

}  // namespace evenhand
