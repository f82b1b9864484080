#pragma once

#include <span>
#include <string>

#include "audit/sent_prompts.hpp"
#include "core/json.hpp"

namespace evenhand {

std::string sent_prompts_text(std::span<const SentPrompt> prompts);
Json sent_prompts_json(std::span<const SentPrompt> prompts);

}  // namespace evenhand
