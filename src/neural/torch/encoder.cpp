#include "neural/torch/encoder.hpp"

#include <numeric>

namespace evenhand {

Sequences Sequences::firsts() const {
  Lengths rows(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), rows.begin(), std::int64_t{0});
  return {look_up(x, rows), Lengths(rows.size(), 1)};
}

Sequences Sequences::lasts() const {
  Lengths rows(lengths.size());
  std::inclusive_scan(lengths.begin(), lengths.end(), rows.begin(), std::plus(), std::int64_t{-1});
  return {look_up(x, rows), Lengths(rows.size(), 1)};
}

AttentionLayer AttentionLayer::read(const Weights& weights, const std::string& prefix, const Names& names,
                                    const Architecture& architecture) {
  const auto linear = [&](const char* name) {
    return Linear::read(weights, prefix + name, architecture.width, architecture.width, Bias::present);
  };
  return {{linear(names[0]), linear(names[1]), linear(names[2]), linear(names[3])},
          LayerNorm::read(weights, prefix + names[4], architecture),
          architecture.head_width};
}

Sequences AttentionLayer::operator()(const Sequences& from, const Sequences& to,
                                     const AttentionOptions& options) const {
  const Tensor gathered =
      attend_each(by_head(project.query(from.x), head_width), from.lengths, by_head(project.key(to.x), head_width),
                  by_head(project.value(to.x), head_width), to.lengths, options);
  return {norm(project.output(gathered, {.plus = from.x})), from.lengths};
}

FeedForwardLayer FeedForwardLayer::read(const Weights& weights, const std::string& prefix, const Names& names,
                                        const Architecture& architecture, const Stack& stack) {
  return {{.up = Linear::read(weights, prefix + names[0], architecture.width, stack.inner_width, Bias::present),
           .down = Linear::read(weights, prefix + names[1], stack.inner_width, architecture.width, Bias::present),
           .activation = architecture.activation},
          LayerNorm::read(weights, prefix + names[2], architecture)};
}

Sequences FeedForwardLayer::operator()(const Sequences& sequences) const {
  return {norm(feed_forward(sequences.x, sequences.x)), sequences.lengths};
}

ClassifierHead ClassifierHead::read(const Weights& weights, const std::string& hidden, const std::string& output,
                                    std::int64_t width, std::int64_t classes) {
  // It is a sliver of the work, and its rounding would go straight into the scores.
  const Weights exact = weights.in(Precision::fp32);
  return {Linear::read(exact, hidden, width, width, Bias::present),
          Linear::read(exact, output, width, classes, Bias::present)};
}

}  // namespace evenhand
