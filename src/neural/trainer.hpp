#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "neural/architecture.hpp"
#include "neural/safetensors.hpp"

// Training, across the boundary of the libtorch module.

namespace evenhand {

// A prompt and the answer to learn.
struct TrainingPair {
  // What T5's encoder reads.
  Tokens source;
  // What comes before the answer. Never empty.
  Tokens prefix;
  // With its end token. Only these are scored.
  Tokens answer;
  // Multiplies its loss.
  double weight = 1;
  // Multiplies the loss of the answer's first token besides.
  double first_token_weight = 1;
};

// How well a model gives a pair's answer.
struct PairScore {
  // The cross-entropy of the answer's tokens, summed, with the first token's weight and without the pair's.
  double loss = 0;
  // At each of the answer's places, given the right tokens before it.
  Tokens likeliest;
};

struct TrainerOptions {
  // The rank of LoRA's update to each linear layer of the blocks. Zero trains every weight instead.
  std::int64_t rank = 0;
  // An update is multiplied by alpha over the rank.
  double alpha = 0;
  // For LoRA's first values.
  std::uint64_t seed = 0;
};

// A language model with Adam's state. There is no dropout, so the same calls always give the same weights.
// Pairs of one call whose prefixes begin alike share the work on that beginning.
class Trainer {
 public:
  virtual ~Trainer() = default;

  // The weighted cross-entropy of the answers' tokens, summed and divided by `divisor`.
  virtual double loss(std::span<const TrainingPair> pairs, double divisor) = 0;
  // Returns the same, and adds its gradients to those held.
  virtual double accumulate(std::span<const TrainingPair> pairs, double divisor) = 0;
  // Clips the held gradients to a norm of 1, takes Adam's step of this `number` (from 1), and clears them.
  virtual void step(double learning_rate, std::int64_t number) = 0;

  // Those that are trained, named as the checkpoint or PEFT names them. They change with the next step.
  virtual std::vector<HeldTensor> weights() const = 0;
  virtual std::vector<HeldTensor> gradients() const = 0;
  // The weights and Adam's moments, which `restore` takes back.
  virtual std::vector<HeldTensor> state() const = 0;
  virtual void restore(const Checkpoint& state) = 0;

  virtual std::vector<PairScore> score(std::span<const TrainingPair> pairs) = 0;
};

}  // namespace evenhand
