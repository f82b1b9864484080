#include "domain/metric.hpp"

#include <gtest/gtest.h>

namespace evenhand {
namespace {

TEST(Metric, ANarrowIntervalIsNotShownAsAPoint) {
  EXPECT_EQ(figure_text({.value = 0.4894, .low = 0.311, .high = 0.668}), "0.489 [0.31, 0.67]");
  EXPECT_EQ(figure_text({.value = 0.003, .low = 0.0012, .high = 0.0048}), "0.003 [0.001, 0.005]");
  EXPECT_EQ(figure_text({.value = 0.0006, .low = 0.0004, .high = 0.0008}), "0.0006 [0.0004, 0.0008]");
}

}  // namespace
}  // namespace evenhand
