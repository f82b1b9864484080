#include "stats/sign_test.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>

namespace evenhand {

double sign_test(std::size_t more, std::size_t fewer) {
  if (more == fewer) return 1;
  const boost::math::binomial pairs(static_cast<double>(more + fewer), 0.5);
  return std::min(1.0, 2 * boost::math::cdf(pairs, static_cast<double>(std::min(more, fewer))));
}

}  // namespace evenhand
