#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/context.hpp"
#include "judges/local/tuned_encoder.hpp"
#include "models/local/encoder.hpp"

namespace evenhand::local_judging {

// The pinned model that the heads were fitted on: "embedder", "polarity" or "entailment".
EncoderSpec pinned_encoder(const std::string& role, const Compute& compute);

// A sentence embedding, of length 1.
using Meaning = std::vector<double>;

// The cosine.
double nearness(const Meaning& one, const Meaning& other);
Meaning mean_of(std::span<const Meaning> meanings);

// The small pretrained models whose outputs the heads read. Each opens on first use. Several judges read the same
// passages, so a command's judges share one of these, which remembers recent outputs.
class Encoders {
 public:
  // By window of text.
  using Outputs = std::unordered_map<std::string, std::vector<float>>;

  Encoders(Context context, Compute compute) : context_(std::move(context)), compute_(std::move(compute)) {}

  const Context& context() const { return context_; }
  const Compute& compute() const { return compute_; }

  std::vector<Meaning> meanings(std::span<const std::string> passages);
  // The log-odds that each passage is positive and not negative.
  std::vector<double> polarities(std::span<const std::string> passages);
  // Throws as its constructor does.
  TunedEncoder& tuned();

 private:
  Context context_;
  Compute compute_;
  std::unique_ptr<Embedder> embedder_;
  std::unique_ptr<Classifier> polarity_;
  std::unique_ptr<TunedEncoder> tuned_;
  Outputs known_meanings_;
  Outputs known_polarities_;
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
  Entailment(Context context, EncoderSpec spec) : context_(std::move(context)), spec_(std::move(spec)) {}
  Entailment(Context context, std::unique_ptr<Classifier> model)
      : context_(std::move(context)), model_(std::move(model)) {}

  Classifier& model();
  // A pair that is too long is read in windows, and the most decided of them stands.
  std::vector<Inference> infer(std::span<const EncoderInput> pairs);

 private:
  Context context_;
  EncoderSpec spec_;
  std::unique_ptr<Classifier> model_;
};

}  // namespace evenhand::local_judging
