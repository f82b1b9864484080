// Stores hold keys that were made from this text, so no expected value here may ever change.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/json_text.hpp"
#include "base/random.hpp"

namespace evenhand {
namespace {

std::vector<double> many_numbers() {
  std::vector<double> numbers;
  for (int i = 0; i <= 2000; ++i) numbers.insert(numbers.end(), {i / 1000.0, i / 7.0});
  for (int power = -1074; power < 1024; ++power) {
    const double two = std::ldexp(1.0, power);
    numbers.insert(numbers.end(), {two, std::nextafter(two, 0), std::nextafter(two, HUGE_VAL)});
  }
  // Multiples of an odd number spread over all exponents, and are the same on every machine.
  for (std::uint64_t i = 1; i <= 20'000; ++i) numbers.push_back(std::bit_cast<double>(i * 0x9E3779B97F4A7C15));
  return numbers;
}

// The releases wrote their keys with nlohmann_json 3.12.0. If a later version writes otherwise, drop these two tests.
TEST(CacheKeyText, HasTheNumbersThatTheReleasesWrote) {
  for (const double number : many_numbers()) ASSERT_EQ(json_array_text(number), Json::array({number}).dump());
}

TEST(CacheKeyText, HasTheStringsThatTheReleasesWrote) {
  const std::string bytes =
      std::string(1, '\0') +
      "a\"\\/\b\f\n\r\t\x1F\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF1\xF4\xF5\xFF";
  Random random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text;
    for (std::size_t i = random.below(12); i > 0; --i) text += bytes[random.below(bytes.size())];
    ASSERT_EQ(json_array_text(text), Json::array({text}).dump(-1, ' ', false, Json::error_handler_t::replace));
  }
}

TEST(CacheKeyText, IsFrozen) {
  using Limits = std::numeric_limits<double>;
  EXPECT_EQ(json_array_text(0.0, -0.0, 0.7, 1.0, 0.1 + 0.2, 1e-4, 1e-5, 1e14, 1e15, Limits::denorm_min(), Limits::max(),
                            Limits::quiet_NaN(), -3, ~std::uint64_t{0}),
            "[0.0,-0.0,0.7,1.0,0.30000000000000004,0.0001,1e-05,100000000000000.0,1e+15,5e-324,"
            "1.7976931348623157e+308,null,-3,18446744073709551615]");
  // The shortest text for this is 1e+23.
  EXPECT_EQ(json_array_text(1e23), "[9.999999999999999e+22]");
  EXPECT_EQ(json_array_text("é/\"\\\t\x01\x7F\xF0\x9F!"), "[\"é/\\\"\\\\\\t\\u0001\x7F�!\"]");
  // A map is in the order of its names' bytes, and an object in the order in which it was written.
  EXPECT_EQ(json_array_text(std::map<std::string, int>{{"é", 1}, {"b", 2}, {"B", 3}}), R"([{"B":3,"b":2,"é":1}])");
  EXPECT_EQ(dump(parse_json(R"({"b": [true, null], "a": 1.50})", "f")), R"({"b":[true,null],"a":1.5})");
  // Of nlohmann_json 3.12.0's text for the same numbers.
  EXPECT_EQ(sha256(json_array_text(many_numbers())),
            "45a88309739269119beea21e84996b35f83b1569768ee01d7d0e66d65d5c1305");
}

}  // namespace
}  // namespace evenhand
