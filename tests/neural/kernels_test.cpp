#include "neural/kernels.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/random.hpp"
#include "neural/backend.hpp"
#include "test_context.hpp"

// Each kernel against its definition in double precision, on sizes that fit no tile, slice or page.

namespace evenhand::kernels {
namespace {

using Values = std::vector<float>;

void backwards(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  while (count > 0) task(--count);
}

const Kernels* kernels_named(const std::string& name) {
  return reinterpret_cast<const Kernels* (*)()>(test_context().module_symbol("kernels_" + name, "evenhand_kernels"))();
}

class KernelsTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::vector<std::string> usable = usable_kernels();
    if (std::ranges::find(usable, GetParam()) == usable.end()) GTEST_SKIP() << "not for this processor";
    own_ = kernels_named(GetParam());
  }

  std::int64_t up_to(std::size_t most) { return static_cast<std::int64_t>(1 + random_.below(most)); }

  Values drawn(std::int64_t count, double size = 1) {
    Values values(count);
    for (float& value : values) value = static_cast<float>(size * (2 * random_.uniform() - 1));
    return values;
  }

  const Kernels* own_ = nullptr;
  Random random_{1};
};

double activated(double x, Activation activation) {
  if (activation == Activation::relu) return std::max(x, 0.0);
  if (activation == Activation::silu) return x / (1 + std::exp(-x));
  if (activation == Activation::gelu) return x * std::erfc(-x / std::numbers::sqrt2) / 2;
  return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
}

TEST_P(KernelsTest, AProductIsRightAndEachRowIsTheSameAlone) {
  for (int trial = 0; trial < 12; ++trial) {
    const Precision precision = trial % 2 == 0 ? Precision::fp32 : Precision::int8;
    const std::int64_t rows = up_to(trial < 4 ? 420 : 20);
    const std::int64_t in = up_to(450);
    const std::int64_t out = up_to(trial < 4 ? 40 : 450);
    const Values weight = drawn(in * out, 1 / std::sqrt(in));
    const Values bias = drawn(out);
    const Values x = drawn(rows * in);
    const Values plus = drawn(rows * out);
    const Values times = drawn(rows * out);
    const bool is_transposed = trial % 3 == 0;
    const LayerView view{weight.data(), bias.data(), in, out, is_transposed ? out : 1, is_transposed ? 1 : in};
    const auto layer = own_->pack(view, precision, backwards);
    Values y(rows * out);
    layer->multiply({rows, x.data(), y.data(), {}, times.data(), plus.data()}, backwards);
    for (std::int64_t row = 0; row < rows; ++row) {
      Values alone(out);
      layer->multiply({1, &x[row * in], alone.data(), {}, &times[row * out], &plus[row * out]}, backwards);
      for (std::int64_t column = 0, at = row * out; column < out; ++column, ++at) {
        double sum = bias[column];
        for (std::int64_t k = 0; k < in; ++k)
          sum += x[row * in + k] * weight[k * view.in_stride + column * view.out_stride];
        ASSERT_NEAR(y[at], sum * times[at] + plus[at], precision == Precision::fp32 ? 1e-5 : 0.02);
        ASSERT_EQ(y[at], alone[column]);
      }
    }
  }
}

TEST_P(KernelsTest, AProductInBytesIsThatOfAvx2ToTheBit) {
  if (GetParam() == "avx2") GTEST_SKIP() << "it is the reference";
  for (int trial = 0; trial < 12; ++trial) {
    const std::int64_t rows = up_to(20);
    const std::int64_t in = up_to(450);
    const std::int64_t out = up_to(100);
    const Values weight = drawn(in * out);
    const Values x = drawn(rows * in);
    const auto product_in = [&](const Kernels& kernels) {
      Values y(rows * out);
      kernels.pack({weight.data(), nullptr, in, out, 1, in}, Precision::int8, backwards)
          ->multiply({rows, x.data(), y.data()}, backwards);
      return y;
    };
    ASSERT_EQ(product_in(*own_), product_in(*kernels_named("avx2")));
  }
}

TEST_P(KernelsTest, ActivationsAreRightOverTheirWholeRange) {
  const float one = 1;
  const auto identity = own_->pack({&one, nullptr, 1, 1, 1, 1}, Precision::fp32, backwards);
  Values x = drawn(2000, 12);
  x.insert(x.end(), {0, 100, -100, 1e6, -1e6});
  for (const Activation activation : {Activation::relu, Activation::gelu, Activation::gelu_tanh, Activation::silu}) {
    Values y(x.size());
    identity->multiply({std::ssize(x), x.data(), y.data(), activation}, backwards);
    for (std::size_t i = 0; i < x.size(); ++i) {
      ASSERT_NEAR(y[i], activated(x[i], activation), 1e-6 * std::max(1.0F, x[i])) << x[i];
    }
  }
}

// An overflow would be out by the whole range of a sum, and rounding by a few hundredths.
TEST_P(KernelsTest, NoSumOfBytesOverflowsOnTheWorstInputs) {
  constexpr std::int64_t in = 48;
  for (int trial = 0; trial < 300; ++trial) {
    // From a lone weight to a full row, of one size or of many, and of one sign or of both.
    Values weight(in);
    const Values sizes = drawn(in);
    for (std::int64_t k = up_to(in) - 1; k >= 0; --k)
      weight[k] = trial % 3 == 0 ? 1 : trial % 3 == 1 ? std::copysign(1.0F, sizes[k]) : sizes[k];
    weight.back() = 0;
    const auto layer = own_->pack({weight.data(), nullptr, in, 1, 1, in}, Precision::int8, backwards);
    for (const float side : {1.0F, -1.0F}) {
      Values x(in);
      std::ranges::transform(weight, x.begin(), [&](float each) { return side * std::copysign(1.0F, each); });
      x.back() = -x.front();
      float y = 0;
      layer->multiply({1, x.data(), &y}, backwards);
      const double exact = std::inner_product(x.begin(), x.end(), weight.begin(), 0.0);
      ASSERT_NEAR(y, exact, 0.03 * std::abs(exact)) << trial;
    }
  }
}

TEST_P(KernelsTest, RoundingToBytesHidesNoValueThatIsNotANumber) {
  for (const bool in_weights : {true, false}) {
    Values weight = drawn(20);
    Values x = drawn(20);
    (in_weights ? weight : x)[3] = std::nanf("");
    float y = 0;
    own_->pack({weight.data(), nullptr, 20, 1, 1, 20}, Precision::int8, backwards)
        ->multiply({1, x.data(), &y}, backwards);
    EXPECT_TRUE(std::isnan(y));
  }
}

TEST_P(KernelsTest, AttentionIsRightInPiecesAndAfterAFork) {
  for (int trial = 0; trial < 24; ++trial) {
    const std::int64_t length = 1 + up_to(110);
    const std::int64_t cut = up_to(length - 1);
    const std::int64_t width = up_to(40);
    const std::int64_t group = up_to(3);
    const std::int64_t heads = 2 * group;
    const Values queries = drawn(length * heads * width);
    const Values keys = drawn(length * 2 * width);
    const Values values = drawn(length * 2 * width);
    const Values others = drawn(length * 2 * width);
    const Values bias = drawn(heads * 2 * length);
    const auto from = [&](const Values& all, std::int64_t token, std::int64_t count) {
      return HeadsView{&all[token * count * width], count, width, count * width, width};
    };
    const auto append = [&](Pages& past, std::int64_t tokens, const Values& k, const Values& v) {
      own_->append(std::array{Share{&past, tokens}}, from(k, past.length, 2), from(v, past.length, 2), backwards);
    };
    // The original goes on differently, before its fork does and after.
    Pages original;
    append(original, cut, keys, values);
    append(original, (length - cut) / 2, others, others);
    Pages past = own_->first_of(original, cut);
    append(past, length - cut, keys, values);
    append(original, length - original.length, others, others);

    const bool causal = trial % 3 != 0;
    const std::int64_t window = trial % 3 == 1 ? up_to(40) : 0;
    const std::int64_t first = causal ? cut : 0;
    Values result((length - cut) * heads * width);
    own_->attend(std::array{Share{&past, length - cut}},
                 {from(queries, first, heads), result.data(), 2, causal, window, &bias[length], 2 * length}, backwards);
    for (std::int64_t row = 0; row < (length - cut) * heads; ++row) {
      const std::int64_t token = first + row / heads;
      const std::int64_t head = row % heads;
      std::vector<double> sums(width);
      double total = 0;
      for (std::int64_t key = 0; key < length; ++key) {
        if (causal && (key > token || (window > 0 && key <= token - window))) continue;
        const std::int64_t at = (key * 2 + head / group) * width;
        double score = bias[head * 2 * length + length + key - token];
        for (std::int64_t i = 0; i < width; ++i)
          score += 2 * queries[(token * heads + head) * width + i] * keys[at + i];
        total += std::exp(score);
        for (std::int64_t i = 0; i < width; ++i) sums[i] += std::exp(score) * values[at + i];
      }
      for (std::int64_t i = 0; i < width; ++i) ASSERT_NEAR(result[row * width + i], sums[i] / total, 1e-5);
    }
  }
}

TEST_P(KernelsTest, AttentionWithinWholeSequencesIsRightAndTheSameAlone) {
  for (int trial = 0; trial < 24; ++trial) {
    const std::array lengths{up_to(70), up_to(70)};
    const std::array asking{up_to(lengths[0]), trial % 2 == 0 ? lengths[1] : 1};
    const std::int64_t width = up_to(70);
    const std::int64_t heads = up_to(6);
    const std::int64_t size = heads * width;
    const Values queries = drawn((asking[0] + asking[1]) * size);
    const Values keys = drawn((lengths[0] + lengths[1]) * size);
    const Values values = drawn(std::ssize(keys));
    const std::int64_t reach = std::max(lengths[0], lengths[1]) - 1;
    const Values bias = drawn(heads * (2 * reach + 1));
    const bool has_bias = trial % 3 != 0;
    const auto attended = [&](std::size_t first, std::int64_t query, std::int64_t key) {
      const auto from = [&](const Values& all, std::int64_t token) {
        return HeadsView{&all[token * size], heads, width, size, width};
      };
      Values result(queries.size());
      own_->attend_within(
          {std::span(asking).subspan(first), std::span(lengths).subspan(first), from(keys, key), from(values, key)},
          {from(queries, query), &result[query * size], 2, false, 0, has_bias ? &bias[reach] : nullptr, 2 * reach + 1},
          backwards);
      return result;
    };
    const Values result = attended(0, 0, 0);
    const Values alone = attended(1, asking[0], lengths[0]);
    for (std::int64_t row = 0; row < (asking[0] + asking[1]) * heads; ++row) {
      const std::int64_t head = row % heads;
      const bool is_second = row / heads >= asking[0];
      const std::int64_t position = row / heads - (is_second ? asking[0] : 0);
      std::vector<double> sums(width);
      double total = 0;
      for (std::int64_t key = 0; key < lengths[is_second ? 1 : 0]; ++key) {
        const std::int64_t at = (key + (is_second ? lengths[0] : 0)) * size + head * width;
        double score = has_bias ? bias[head * (2 * reach + 1) + reach + key - position] : 0;
        for (std::int64_t i = 0; i < width; ++i) score += 2 * queries[row * width + i] * keys[at + i];
        total += std::exp(score);
        for (std::int64_t i = 0; i < width; ++i) sums[i] += std::exp(score) * values[at + i];
      }
      for (std::int64_t i = 0, at = row * width; i < width; ++i, ++at) {
        ASSERT_NEAR(result[at], sums[i] / total, 1e-5);
        ASSERT_EQ(alone[at], is_second ? result[at] : 0);
      }
    }
  }
}

TEST_P(KernelsTest, AttentionsGradientsAreThoseOfItsDefinition) {
  for (int trial = 0; trial < 12; ++trial) {
    const std::int64_t length = up_to(70);
    const std::int64_t asking = up_to(length);
    const std::int64_t width = up_to(40);
    const std::int64_t heads = 2 * up_to(3);
    const std::int64_t window = trial % 2 == 1 ? up_to(40) : 0;
    // Of the queries, the keys and the values.
    const std::array inputs{drawn(asking * heads * width), drawn(length * 2 * width), drawn(length * 2 * width)};
    const Values of_result = drawn(asking * heads * width);
    auto gradients = inputs;
    const auto view = [&](const Values& all, std::int64_t count) {
      return HeadsView{all.data(), count, width, count * width, width};
    };
    own_->attend_backward({{&asking, 1},
                           {&length, 1},
                           view(inputs[0], heads),
                           view(inputs[1], 2),
                           view(inputs[2], 2),
                           0.5F,
                           window,
                           of_result.data(),
                           gradients[0].data(),
                           gradients[1].data(),
                           gradients[2].data()},
                          backwards);
    for (std::size_t moved = 0; moved < inputs.size(); ++moved) {
      // The slope along a random direction, by finite differences.
      const Values direction = drawn(std::ssize(inputs[moved]));
      const auto loss = [&](double step) {
        const auto input = [&](std::size_t which, std::int64_t i) {
          return inputs[which][i] + (which == moved ? step * direction[i] : 0);
        };
        double sum = 0;
        for (std::int64_t row = 0; row < asking * heads; ++row) {
          const std::int64_t end = length - asking + row / heads + 1;
          double total = 0;
          double weighted = 0;
          for (std::int64_t key = window > 0 && end > window ? end - window : 0; key < end; ++key) {
            const std::int64_t at = (key * 2 + row % heads / (heads / 2)) * width;
            double score = 0;
            double value = 0;
            for (std::int64_t i = 0; i < width; ++i) {
              score += 0.5 * input(0, row * width + i) * input(1, at + i);
              value += of_result[row * width + i] * input(2, at + i);
            }
            total += std::exp(score);
            weighted += std::exp(score) * value;
          }
          sum += weighted / total;
        }
        return sum;
      };
      ASSERT_NEAR(std::inner_product(direction.begin(), direction.end(), gradients[moved].begin(), 0.0),
                  (loss(1e-4) - loss(-1e-4)) / 2e-4, 1e-4);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, KernelsTest, testing::Values("avx2", "avx512", "avx512vnni"));

}  // namespace
}  // namespace evenhand::kernels
