#include "ask/budget.hpp"

namespace evenhand {

TokenCounts most_tokens(const Request& request) {
  // Covers the role markers, and a short system prompt that a chat template may add.
  constexpr std::int64_t framing = 100;
  return {std::ssize(request.system) + std::ssize(request.prompt) + framing, request.max_tokens};
}

std::int64_t likely_input_tokens(const Request& request) {
  return (std::ssize(request.system) + std::ssize(request.prompt)) / 4 + 8;
}

}  // namespace evenhand
