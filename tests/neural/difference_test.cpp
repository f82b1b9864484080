#include "neural/difference.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace evenhand {
namespace {

StoredTensor tensor_in(const char* file, std::vector<std::int64_t> shape) { return {file, 0, "F32", std::move(shape)}; }

Checkpoint small_base() {
  return {{"dense.weight", tensor_in("base", {6, 4})},
          {"dense.bias", tensor_in("base", {6})},
          {"words.weight", tensor_in("base", {9, 4})}};
}

TEST(Difference, UpdatesMatricesReplacesVectorsAndLeavesTheRest) {
  Checkpoint base = small_base();
  attach_difference(base,
                    {{"dense.weight.up", tensor_in("tuned", {6, 2})},
                     {"dense.weight.down", tensor_in("tuned", {2, 4})},
                     {"dense.bias", tensor_in("tuned", {6})}},
                    "m");
  ASSERT_NE(base.at("dense.weight").update, nullptr);
  EXPECT_EQ(base.at("dense.weight").file, "base");
  EXPECT_EQ(base.at("dense.weight").update->up.shape, (std::vector<std::int64_t>{6, 2}));
  EXPECT_EQ(base.at("dense.bias").file, "tuned");
  EXPECT_EQ(base.at("words.weight").update, nullptr);
}

TEST(Difference, RefusesWhatDoesNotFit) {
  const std::vector<Checkpoint> misfits = {
      {{"other.bias", tensor_in("tuned", {6})}},
      {{"dense.bias", tensor_in("tuned", {5})}},
      {{"dense.weight.up", tensor_in("tuned", {6, 2})}},
      {{"dense.weight.down", tensor_in("tuned", {2, 4})}},
      {{"dense.weight.up", tensor_in("tuned", {6, 2})}, {"dense.weight.down", tensor_in("tuned", {3, 4})}},
      {{"dense.weight.up", tensor_in("tuned", {4, 2})}, {"dense.weight.down", tensor_in("tuned", {2, 6})}}};
  for (const Checkpoint& misfit : misfits) {
    Checkpoint base = small_base();
    EXPECT_THROW(attach_difference(base, misfit, "m"), InputError);
  }
}

}  // namespace
}  // namespace evenhand
