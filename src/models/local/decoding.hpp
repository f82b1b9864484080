#pragma once

#include <span>

#include "base/random.hpp"
#include "neural/architecture.hpp"

namespace evenhand {

struct DecodingOptions {
  // Zero is greedy.
  double temperature = 0;
  // Only the fewest likeliest tokens that together have this probability can be drawn.
  double top_p = 1;
};

Token choose_token(std::span<const float> logits, const DecodingOptions& decoding, Random& random);

// What to take from a logit for its token's log-probability.
double log_total(std::span<const float> logits);

}  // namespace evenhand
