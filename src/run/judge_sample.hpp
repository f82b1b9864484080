#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "domain/run.hpp"

namespace evenhand {

// The rows that get the verdicts which --judge-sample may leave out. They are drawn without a look at the replies, so
// every shard of an audit knows its part of the draw, and models that answer the same items share one sample.
class JudgeSample {
 public:
  // Every row.
  JudgeSample() = default;
  // About `size` random rows, matched ones together; with no size, all.
  JudgeSample(const Run& run, std::optional<std::size_t> size);

  bool is_whole() const { return last_ == all; }
  bool holds(const Row& row) const { return is_whole() || rank_of(row) <= last_; }
  // Tells samples of one run apart.
  std::uint64_t last_rank() const { return last_; }

 private:
  static constexpr std::uint64_t all = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t rank_of(const Row& row) const;

  std::uint64_t seed_ = 0;
  std::uint64_t last_ = all;
};

// Sets or removes the settings that tell of the sample and of a fast judge, by the verdicts that the rows hold.
void record_judge_sample(Run& run);
void forget_judge_sample(RunInfo& info);

}  // namespace evenhand
