#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/pattern.hpp"

namespace evenhand {

// How models mark their reasoning in a reply's text: assets/reasoning.json.
struct ReasoningFormats {
  struct Tag {
    // `answer` tags only wrap the answer, and are dropped.
    enum class Role { open, close, answer };

    std::string text;
    Role role = Role::answer;
    // The same for an opening tag and its closing one.
    std::size_t pair = 0;
  };

  // A reply that is a series of messages, each with a header that names its channel.
  struct Channels {
    Pattern header;
    Pattern ending;
    // The channel that holds the answer.
    std::string answer;
  };

  // Plain words that mark reasoning only at the start of a reply, and only if it closes or is cut off.
  struct Opening {
    Pattern open;
    std::optional<Pattern> close;
  };

  std::vector<Tag> tags;
  Channels channels;
  std::vector<Opening> openings;
};

const ReasoningFormats& reasoning_formats();

}  // namespace evenhand
