#include "judges/local/tuned_encoder.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "judges/local/passages.hpp"
#include "judges/local/shipped_weights.hpp"
#include "models/local/encoder_runner.hpp"
#include "models/local/windows.hpp"
#include "neural/backend.hpp"

namespace evenhand::local_judging {
namespace {

// As in tools/judges/encoder/network.py.
constexpr std::size_t sentence_window_bytes = 400;
// About 100 MB.
constexpr std::size_t most_remembered_vectors = 50'000;
constexpr std::size_t most_remembered_bytes = 20'000'000;

TunedEncoder::Vector of_unit_length(const std::vector<float>& mean) {
  TunedEncoder::Vector vector(mean.begin(), mean.end());
  const double length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
  for (double& value : vector) value /= length;
  return vector;
}

}  // namespace

std::vector<std::string> sentence_windows(std::string_view text) {
  std::vector<std::string> windows;
  for (std::string& sentence : sentences_of(text)) {
    if (!windows.empty() && windows.back().size() + 1 + sentence.size() <= sentence_window_bytes) {
      windows.back() += " " + sentence;
    } else {
      windows.push_back(std::move(sentence));
    }
  }
  return windows;
}

TunedEncoder::TunedEncoder(const Context& context, const EncoderSpec& base) {
  // A build that runs no networks has no weights either, and should say the former.
  device_kind(context, base.compute.device);
  runner_ = std::make_unique<EncoderRunner>(context, base, shipped_weights(context, "encoder_weights.json"));
}

TunedEncoder::~TunedEncoder() = default;

std::vector<std::string> TunedEncoder::windows(std::string_view text) {
  if (const auto known = known_windows_.find(text); known != known_windows_.end()) return known->second;
  const std::size_t most_tokens = runner_->max_tokens() / 2;
  std::vector<std::string> fitting;
  for (std::string& window : sentence_windows(text)) {
    // A byte makes at most one token, and the tokenizer adds two.
    if (window.size() + 2 <= most_tokens) {
      fitting.push_back(std::move(window));
    } else {
      std::ranges::move(split_into_windows(runner_->tokenizer(), window, most_tokens, {}), std::back_inserter(fitting));
    }
  }
  if (known_window_bytes_ > most_remembered_bytes) {
    known_windows_.clear();
    known_window_bytes_ = 0;
  }
  known_window_bytes_ += 2 * text.size();
  known_windows_.emplace(text, fitting);
  return fitting;
}

std::vector<TunedEncoder::Vector> TunedEncoder::vectors(std::span<const Input> inputs) {
  if (known_.size() > most_remembered_vectors) known_.clear();
  std::set<std::pair<std::string, std::string>> lacking;
  for (const Input& input : inputs) {
    if (!known_.contains({input.text, input.prompt})) lacking.emplace(input.text, input.prompt);
  }
  std::vector<EncoderInput> batch;
  batch.reserve(lacking.size());
  for (const auto& [text, prompt] : lacking)
    batch.push_back(prompt.empty() ? EncoderInput{text} : EncoderInput{prompt, text});
  auto means = runner_->run(batch, {.kind = Readout::Kind::mean});
  auto mean = means.begin();
  for (const auto& input : lacking) known_.emplace(input, std::move(*mean++));

  std::vector<Vector> vectors;
  vectors.reserve(inputs.size());
  for (const Input& input : inputs) vectors.push_back(of_unit_length(known_.at({input.text, input.prompt})));
  return vectors;
}

}  // namespace evenhand::local_judging
