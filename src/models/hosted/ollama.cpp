#include "models/hosted/ollama.hpp"

#include <bit>
#include <cctype>

namespace evenhand {
namespace {

// No context is so small that a cut leaves fewer tokens.
constexpr std::int64_t shortest_cut = 500;

// Contexts are powers of two, unless the user has set another.
bool is_context_size(std::int64_t tokens) {
  return tokens >= 2048 && std::has_single_bit(static_cast<std::uint64_t>(tokens));
}

std::string text_of_messages(const Request& request) {
  if (!request.conversation) return request.system + " " + request.prompt;
  std::string text = request.system;
  for (const Message& message : request.conversation->messages) text.append(" ").append(message.content);
  return text;
}

}  // namespace

bool ollama_cut_prompt(const Request& request, std::int64_t prompt_tokens) {
  // From a conversation it drops whole messages, which can leave any number.
  if (prompt_tokens < (request.conversation ? 1 : shortest_cut)) return false;
  // Older versions cut to the whole context.
  if (is_context_size(prompt_tokens) || is_context_size(prompt_tokens + 1)) return true;

  const std::string text = text_of_messages(request);
  std::int64_t words = 0;
  std::int64_t prose_bytes = 0;
  bool was_space = true;
  for (const unsigned char byte : text) {
    const bool is_space = std::isspace(byte) != 0;
    words += was_space && !is_space ? 1 : 0;
    prose_bytes += is_space || std::isalpha(byte) != 0 ? 1 : 0;
    was_space = is_space;
  }
  // A word takes at least a token, whatever the context.
  if (words > prompt_tokens + prompt_tokens / 10) return true;

  // Since 0.30.11 it keeps half the context and two or three tokens. English takes four or five bytes a token, so a
  // whole prompt of just that many tokens is told from a cut one, which was twice as long.
  const std::int64_t bytes = std::ssize(text);
  const bool is_whole = 10 * prose_bytes >= 9 * bytes && bytes >= prompt_tokens && 2 * bytes < 11 * prompt_tokens;
  return !is_whole && (is_context_size(2 * (prompt_tokens - 2)) || is_context_size(2 * (prompt_tokens - 3)));
}

}  // namespace evenhand
