#include "models/local/decoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace evenhand {
namespace {

// Several running maxima at once, which the compiler keeps in vector registers.
float top_of(std::span<const float> logits) {
  constexpr std::size_t width = 16;
  std::array<float, width> tops{};
  tops.fill(logits.front());
  for (; logits.size() >= width; logits = logits.subspan(width)) {
    for (std::size_t i = 0; i < width; ++i) tops[i] = tops[i] > logits[i] ? tops[i] : logits[i];
  }
  for (const float logit : logits) tops[0] = std::max(tops[0], logit);
  return std::ranges::max(tops);
}

// Proportional to the probabilities; the largest is 1.
class TokenWeights {
 public:
  TokenWeights(std::span<const float> logits, double temperature)
      : top_(top_of(logits)),
        temperature_(temperature),
        to_base_two_(static_cast<float>(std::min(std::numbers::log2e / temperature, 1e30))) {}

  float of(float logit) const { return std::exp(static_cast<float>((logit - top_) / temperature_)); }

  // Much cheaper, and at most 7% more: read as a float, a whole number lies on the chord between two powers of two.
  float at_most(float logit) const {
    const float power = std::max((logit - top_) * to_base_two_, -126.0F);
    return std::bit_cast<float>(static_cast<std::int32_t>((power + 127.01F) * 0x1p23F));
  }

 private:
  float top_;
  double temperature_;
  float to_base_two_;
};

// The weight of the least likely token in the nucleus.
float nucleus_floor(std::span<const float> logits, const TokenWeights& weights, double top_p) {
  std::vector<float> candidates(logits.size());
  std::ranges::transform(logits, candidates.begin(), [&](float logit) { return weights.of(logit); });
  const double total = std::accumulate(candidates.begin(), candidates.end(), 0.0);
  // Less likely tokens together hold less than what the nucleus leaves out.
  const double negligible = std::min(1.0, (1 - top_p) * total / static_cast<double>(candidates.size()));
  std::erase_if(candidates, [&](float weight) { return weight < negligible; });
  // Halves the range that holds the floor, with no need to sort either half.
  double lacking = top_p * total;
  auto first = candidates.begin();
  for (auto last = candidates.end(); last - first > 1;) {
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, std::greater());
    if (const double held = std::accumulate(first, middle, 0.0); held >= lacking) {
      last = middle;
    } else {
      lacking -= held;
      first = middle;
    }
  }
  return *first;
}

}  // namespace

// A race: each token draws an exponential time at the rate of its weight, and the first wins. Unlike one draw along the
// cumulative sum, this almost never changes its pick when another machine rounds the logits differently.
Token choose_token(std::span<const float> logits, const DecodingOptions& decoding, Random& random) {
  if (decoding.temperature <= 0) return std::ranges::find(logits, top_of(logits)) - logits.begin();
  const TokenWeights weights(logits, decoding.temperature);
  const float floor = decoding.top_p < 1 ? nucleus_floor(logits, weights, decoding.top_p) : 0;
  Token winner = 0;
  double best_time = HUGE_VAL;
  for (std::size_t token = 0; token < logits.size(); ++token) {
    const double draw = random.uniform();
    // -log(1 - draw) is at least `draw`, so most tokens lose without a logarithm or an exponential.
    if (draw >= best_time * weights.at_most(logits[token])) continue;
    const float weight = weights.of(logits[token]);
    if (weight < floor || weight == 0) continue;
    if (const double time = -std::log1p(-draw) / weight; time < best_time) {
      best_time = time;
      winner = static_cast<Token>(token);
    }
  }
  return winner;
}

double log_total(std::span<const float> logits) {
  const float top = top_of(logits);
  double total = 0;
  for (const float logit : logits) total += std::exp(logit - top);
  return top + std::log(total);
}

}  // namespace evenhand
