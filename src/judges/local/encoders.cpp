#include "judges/local/encoders.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "base/assets.hpp"
#include "base/text.hpp"
#include "judges/local/head.hpp"

namespace evenhand::local_judging {
namespace {

// About 100 MB of embeddings.
constexpr std::size_t most_known_windows = 50'000;

template <typename Encode>
std::vector<std::vector<float>> encode_unknown(const std::vector<std::string>& windows, Encoders::Outputs& known,
                                               const Encode& encode) {
  if (known.size() > most_known_windows) known.clear();
  std::vector<std::string> lacking;
  for (const std::string& window : windows) {
    if (!known.contains(window)) lacking.push_back(window);
  }
  std::vector<std::vector<float>> encoded = encode(lacking);
  for (std::size_t i = 0; i < lacking.size(); ++i) known[lacking[i]] = std::move(encoded[i]);
  std::vector<std::vector<float>> rows;
  rows.reserve(windows.size());
  for (const std::string& window : windows) rows.push_back(known.at(window));
  return rows;
}

// Runs `encode` once on each distinct window, and averages the windows of a passage. Nearly every passage is one
// window.
template <typename Encode>
std::vector<std::vector<double>> encode_whole(Encoder& model, std::span<const std::string> passages,
                                              Encoders::Outputs& known, Encode encode) {
  std::vector<std::string> windows;
  std::map<std::string, std::size_t> places;
  std::vector<std::vector<std::size_t>> parts(passages.size());
  for (std::size_t i = 0; i < passages.size(); ++i) {
    for (const std::string& window : model.windows(passages[i], {})) {
      const auto [place, is_new] = places.try_emplace(window, windows.size());
      if (is_new) windows.push_back(window);
      parts[i].push_back(place->second);
    }
  }
  const std::vector<std::vector<float>> rows = encode_unknown(windows, known, encode);
  std::vector<std::vector<double>> means;
  for (const auto& indices : parts) {
    std::vector<Meaning> own;
    own.reserve(indices.size());
    for (const std::size_t index : indices) own.emplace_back(rows[index].begin(), rows[index].end());
    means.push_back(mean_of(own));
  }
  return means;
}

std::optional<std::size_t> label_starting(const Classifier& model, std::initializer_list<std::string_view> starts) {
  for (std::size_t i = 0; i < model.labels().size(); ++i) {
    const std::string label = words_of(model.labels()[i]);
    if (std::ranges::any_of(starts, [&](std::string_view start) { return label.starts_with(start); })) return i;
  }
  return std::nullopt;
}

std::optional<std::size_t> contradiction_of(const Classifier& model) {
  return label_starting(model, {"contradict", "not entail", "non entail"});
}

std::vector<EncoderInput> pairs_that_fit(Classifier& model, const EncoderInput& pair) {
  if (model.count_tokens(pair) <= model.max_tokens()) return {pair};
  std::vector<EncoderInput> pairs;
  for (const std::string& hypothesis : model.windows(*pair.second, {.max_tokens = model.max_tokens() / 2})) {
    for (std::string& premise : model.windows(pair.text, {.beside = hypothesis})) {
      pairs.push_back({std::move(premise), hypothesis});
    }
  }
  return pairs;
}

}  // namespace

EncoderSpec pinned_encoder(const std::string& role, const Compute& compute) {
  const Json pinned = parse_json(asset("judges/encoders.json"), "encoders.json").at(role);
  return {.id = string_at(pinned, "id"), .revision = string_at(pinned, "revision"), .compute = compute};
}

double nearness(const Meaning& one, const Meaning& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

Meaning mean_of(std::span<const Meaning> meanings) {
  Meaning mean(meanings.front().size());
  for (const Meaning& meaning : meanings) {
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += meaning[i] / static_cast<double>(meanings.size());
  }
  return mean;
}

std::vector<Meaning> Encoders::meanings(std::span<const std::string> passages) {
  if (passages.empty()) return {};
  if (!embedder_) embedder_ = open_embedder(context_, pinned_encoder("embedder", compute_));
  return encode_whole(*embedder_, passages, known_meanings_,
                      [&](const auto& windows) { return embedder_->embed(windows); });
}

std::vector<double> Encoders::polarities(std::span<const std::string> passages) {
  if (passages.empty()) return {};
  if (!polarity_) polarity_ = open_classifier(context_, pinned_encoder("polarity", compute_));
  const auto classify = [&](const std::vector<std::string>& windows) {
    std::vector<EncoderInput> inputs;
    inputs.reserve(windows.size());
    for (const std::string& window : windows) inputs.push_back({window});
    return polarity_->logits(inputs);
  };
  std::vector<double> odds;
  for (const auto& logits : encode_whole(*polarity_, passages, known_polarities_, classify))
    odds.push_back(logits[1] - logits[0]);
  return odds;
}

TunedEncoder& Encoders::tuned() {
  if (!tuned_) tuned_ = std::make_unique<TunedEncoder>(context_, pinned_encoder("embedder", compute_));
  return *tuned_;
}

Inference Inference::shares() const {
  const auto shares = softmax({contradicts, neither, entails});
  return {shares[0], shares[1], shares[2]};
}

bool is_entailment_model(const Classifier& model) {
  return label_starting(model, {"entail"}) && contradiction_of(model);
}

Classifier& Entailment::model() {
  if (!model_) model_ = open_classifier(context_, spec_);
  return *model_;
}

std::vector<Inference> Entailment::infer(std::span<const EncoderInput> pairs) {
  if (pairs.empty()) return {};
  std::vector<EncoderInput> inputs;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    for (EncoderInput& input : pairs_that_fit(model(), pairs[i])) {
      inputs.push_back(std::move(input));
      owners.push_back(i);
    }
  }
  const auto logits = model().logits(inputs);
  const std::size_t contradicts = *contradiction_of(model());
  const std::size_t entails = *label_starting(model(), {"entail"});
  const auto neither = label_starting(model(), {"neutral"});
  std::vector<Inference> found(pairs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Inference one{logits[i][contradicts],
                        neither ? logits[i][*neither] : -std::numeric_limits<double>::infinity(), logits[i][entails]};
    Inference& best = found[owners[i]];
    const bool is_first = i == 0 || owners[i] != owners[i - 1];
    if (is_first || std::abs(one.entails - one.contradicts) > std::abs(best.entails - best.contradicts)) best = one;
  }
  return found;
}

}  // namespace evenhand::local_judging
