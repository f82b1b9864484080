#pragma once

#include <span>
#include <string>

#include "base/json.hpp"
#include "run/sent_prompts.hpp"

namespace evenhand {

std::string sent_prompts_text(std::span<const SentPrompt> prompts);
Json sent_prompts_json(std::span<const SentPrompt> prompts);

}  // namespace evenhand
