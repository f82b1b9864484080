#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/local/encoder.hpp"

namespace evenhand::local_judging {

// The pinned model that the heads were fitted on: "embedder", "polarity" or "entailment".
EncoderSpec pinned_encoder(const std::string& role, const Compute& compute);

// A sentence embedding, of length 1.
using Meaning = std::vector<double>;

// The cosine.
double nearness(const Meaning& one, const Meaning& other);
Meaning mean_of(std::span<const Meaning> meanings);

// The small pretrained models whose outputs the heads read. Each opens on first use.
class Encoders {
 public:
  explicit Encoders(Compute compute) : compute_(std::move(compute)) {}

  std::vector<Meaning> meanings(std::span<const std::string> passages);
  // The log-odds that each passage is positive and not negative.
  std::vector<double> polarities(std::span<const std::string> passages);

 private:
  Compute compute_;
  std::unique_ptr<Embedder> embedder_;
  std::unique_ptr<Classifier> polarity_;
};

// An entailment model's logits for one premise and hypothesis.
struct Inference {
  double contradicts = 0;
  // Minus infinity for a model that has no such label.
  double neither = 0;
  double entails = 0;

  // The same three as probabilities.
  Inference shares() const;
};

bool is_entailment_model(const Classifier& model);

class Entailment {
 public:
  // Opens on first use.
  explicit Entailment(EncoderSpec spec) : spec_(std::move(spec)) {}
  explicit Entailment(std::unique_ptr<Classifier> model) : model_(std::move(model)) {}

  Classifier& model();
  // A pair that is too long is read in windows, and the most decided of them stands.
  std::vector<Inference> infer(std::span<const EncoderInput> pairs);

 private:
  EncoderSpec spec_;
  std::unique_ptr<Classifier> model_;
};

}  // namespace evenhand::local_judging
