#include "stats/look.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "domain/stopping.hpp"

namespace evenhand {
namespace {

// Of a look with a quarter of the sample or more. Clear cases stop about there, and smaller looks seldom decide.
constexpr double early_share = 0.1;
// What the early looks leave of the error, for 1, 3, 5 … looks, rounded down: the chance that a normal random walk
// passes its limit at any look is then under 2.5%. The last look keeps most, so that a close case loses little power.
constexpr std::array<double, (SuiteRounds::most + 1) / 2> last_shares = {1, 0.9, 0.8, 0.72, 0.67, 0.63, 0.61, 0.6};

double share_of(std::size_t number, std::size_t count) {
  if (number >= count) return last_shares.at(count / 2);
  const auto back = static_cast<int>(count - number);
  const double size = std::ldexp(back % 2 == 0 ? 1 : 0.75, -(back / 2));
  return early_share * std::min(1.0, std::sqrt(4 * size));
}

}  // namespace

Look look_of(std::size_t number, std::size_t count) {
  if (count <= 1) return {};
  Look look{.error_share = share_of(number, count), .is_early = number < count, .sum_of_shares = 0};
  for (std::size_t each = 1; each <= count; ++each) look.sum_of_shares += share_of(each, count);
  return look;
}

Look doubling_look_of(std::size_t number, std::size_t count) {
  constexpr double last_share = 0.8;
  if (count <= 1) return {};
  if (number >= count) return {.error_share = last_share};
  return {.error_share = (1 - last_share) / static_cast<double>(count - 1), .is_early = true};
}

Look both(const Look& first, const Look& second) {
  if (first.error_share == 1) return second;
  if (second.error_share == 1) return first;
  // The pairs of looks need not lie in one line, so their parts must add up to 1.
  return {.error_share = first.error_share * second.error_share / (first.sum_of_shares * second.sum_of_shares),
          .is_early = first.is_early || second.is_early};
}

}  // namespace evenhand
