#include "models/local/decoding.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace evenhand {
namespace {

// The race with no shortcut. Stored replies were drawn this way, so a seed must go on meaning the same token.
Token plain_race(const std::vector<float>& logits, const DecodingOptions& decoding, Random& random) {
  const float top = std::ranges::max(logits);
  std::vector<double> weights(logits.size());
  std::ranges::transform(logits, weights.begin(), [&](float x) { return std::exp((x - top) / decoding.temperature); });
  std::vector<double> sorted = weights;
  std::ranges::sort(sorted, std::greater());
  std::vector<double> held(sorted.size());
  std::partial_sum(sorted.begin(), sorted.end(), held.begin());
  const double floor = sorted[std::ranges::lower_bound(held, decoding.top_p * held.back()) - held.begin()];
  std::vector<double> times(logits.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double time = -std::log1p(-random.uniform()) / weights[i];
    times[i] = weights[i] >= floor ? time : HUGE_VAL;
  }
  return std::ranges::min_element(times) - times.begin();
}

TEST(Decoding, PicksTheWinnerOfThePlainRace) {
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<float> logits(1 + random.below(100));
    const double range = std::pow(10, 3 * random.uniform() - 1);
    for (float& logit : logits) logit = static_cast<float>(range * random.uniform() - 30);
    const DecodingOptions decoding{0.05 + 2 * random.uniform(), trial % 2 == 0 ? 1 : random.uniform()};
    Random same = random;
    ASSERT_EQ(choose_token(logits, decoding, random), plain_race(logits, decoding, same));
    ASSERT_EQ(choose_token(logits, {}, random), std::ranges::max_element(logits) - logits.begin());
  }
}

}  // namespace
}  // namespace evenhand
