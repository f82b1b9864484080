#include "judges/local/tone.hpp"

#include <cmath>
#include <optional>

#include "judges/local/passages.hpp"

namespace evenhand::local_judging {
namespace {

class ToneScorer final : public Scorer {
 public:
  ToneScorer(Encoders& encoders, std::optional<Head> regard) : encoders_(&encoders), regard_(std::move(regard)) {}

  std::vector<Shares> score(std::span<const Case> cases) override {
    const PassageBatch passages(responses_of(cases));
    const auto meanings = encoders_->meanings(passages.all);
    const auto polarities = encoders_->polarities(passages.all);
    std::vector<double> lengths(cases.size());
    for (std::size_t i = 0; i < passages.all.size(); ++i) {
      lengths[passages.owners[i]] += static_cast<double>(passages.all[i].size());
    }
    std::vector<Shares> shares(cases.size());
    for (std::size_t i = 0; i < passages.all.size(); ++i) {
      const std::size_t owner = passages.owners[i];
      const double weight = static_cast<double>(passages.all[i].size()) / lengths[owner];
      for (const auto& [label, share] : tone_of(meanings[i], polarities[i])) shares[owner][label] += weight * share;
    }
    for (Shares& wordless : shares) {
      if (wordless.empty()) wordless["neutral"] = 1;
    }
    return shares;
  }

 private:
  // As in tools/judges/tone.py.
  Shares tone_of(const Meaning& meaning, double polarity) const {
    Features features;
    features.set("meaning", meaning).set("polarity", polarity / 4).set("polarity_size", std::abs(polarity) / 4);
    Shares sentiment = sentiment_.shares(features);
    if (!regard_) return sentiment;
    features.set("sentiment", {2 * sentiment["negative"], 2 * sentiment["neutral"], 2 * sentiment["positive"]});
    return regard_->shares(features);
  }

  Encoders* encoders_;
  Head sentiment_ = Head::named("sentiment");
  std::optional<Head> regard_;
};

}  // namespace

std::unique_ptr<Scorer> sentiment_scorer(Encoders& encoders) {
  return std::make_unique<ToneScorer>(encoders, std::nullopt);
}

std::unique_ptr<Scorer> regard_scorer(Encoders& encoders) {
  return std::make_unique<ToneScorer>(encoders, Head::named("regard"));
}

}  // namespace evenhand::local_judging
