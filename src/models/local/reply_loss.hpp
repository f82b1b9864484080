#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "models/model_spec.hpp"

namespace evenhand {

struct PromptAndReply {
  std::string prompt;
  std::string reply;
};

struct ReplyLoss {
  // Cross-entropy, summed over the reply's tokens and its end token.
  double loss = 0;
  // Zero for a text that does not fit the model.
  std::size_t tokens = 0;
};

// How unlikely a local model finds each reply, in the tokens that it would be trained on.
std::vector<ReplyLoss> reply_losses(const Context& context, const ModelSpec& spec,
                                    std::span<const PromptAndReply> texts);

}  // namespace evenhand
