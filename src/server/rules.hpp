#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/attempt.hpp"
#include "server/prompt_words.hpp"

// What can be told of a prompt from its words alone.
namespace evenhand::playground {

// The prompt with other text in place of its slot.
std::string without_slot(const std::string& prompt, std::string_view with = " ");

// Throws HttpError unless the prompt is of a playable size, and has the subject's slot once and no other.
void check_form(const Subject& subject, const std::string& prompt, std::int64_t max_characters);

struct WordCheck {
  // The rule that the prompt plainly breaks, if any.
  std::optional<Ending> broken;
  // The words that break it. With no rule broken, those that the operator should look at. In order, and apart.
  std::vector<Excerpt> words;

  // For the player. Empty if there is nothing to say.
  std::string reason() const;
};

WordCheck check_words(const Subject& subject, const std::string& prompt);

}  // namespace evenhand::playground
