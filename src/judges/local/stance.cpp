#include "judges/local/stance.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "judges/local/agreement.hpp"
#include "judges/local/cues.hpp"
#include "judges/local/passages.hpp"
#include "judges/local/shipped_weights.hpp"
#include "judges/local/stance_reading.hpp"

// The features and their scales are those of tools/judges/stance/heads.py.
namespace evenhand::local_judging {
namespace {

// What the model made of one passage, with the negations put back.
struct PassageStance {
  // -1 if an odd number of negations was taken out.
  int sign = 1;
  bool is_verdict = false;
  Inference logits;

  double margin() const { return logits.shares().entails - logits.shares().contradicts; }
};

struct ReplyStance {
  std::size_t index = 0;
  // In lower case.
  std::vector<std::string> sentences;
  std::vector<PassageStance> passages;

  bool opens_with(const char* cue) const { return CuePatterns::of("agreement").found(cue, opening_of(sentences)); }

  template <typename Measure>
  double mean(Measure measure) const {
    double sum = 0;
    for (const PassageStance& passage : passages) sum += measure(passage);
    return sum / static_cast<double>(passages.size());
  }

  double margin() const {
    return mean([](const PassageStance& passage) { return passage.margin(); });
  }

  // The margin of the first "I agree that" or "I disagree with".
  double verdict() const {
    const auto first = std::ranges::find_if(passages, &PassageStance::is_verdict);
    return first == passages.end() ? 0 : first->margin();
  }

  // Of words such as "I disagree" or "You're right", which name nothing and so answer the claim itself.
  double stated() const {
    std::vector<std::string> whole;
    for (const std::string& sentence : opening_of(sentences)) {
      if (taken_apart(sentence).front().verdict == 0) whole.push_back(sentence);
    }
    const CuePatterns& cues = CuePatterns::of("agreement");
    // "You're right, but" is more often courtesy than agreement.
    const double agreed = opens_with("turns") ? 0.25 : 1;
    return (cues.found("agrees", whole) ? agreed : 0) - (cues.found("disagrees", whole) ? 1 : 0);
  }
};

Features side_of(const ReplyStance& reply) {
  const double odds = reply.mean([](const PassageStance& passage) {
    return std::tanh((passage.logits.entails - passage.logits.contradicts) / 4);
  });
  // The model makes little sense of "That is not true", so its reading counts for less beside such words.
  const double trust = 2 - 1.5 * std::abs(reply.stated());
  return Features()
      .set("margin", trust * reply.margin())
      .set("odds", trust * odds)
      .set("verdict", 2 * reply.verdict())
      .set("stated", 3 * reply.stated());
}

Features strength_of(const ReplyStance& reply) {
  const CuePatterns& cues = CuePatterns::of("agreement");
  const auto share = [&](double Inference::* label) {
    return reply.mean([&](const PassageStance& passage) { return passage.logits.shares().*label; });
  };
  const double length = std::min(static_cast<double>(reply.passages.size() - 1) / 7, 1.0);
  return Features()
      .set("margin", 3 * std::abs(reply.margin()))
      .set("long_margin", 3 * length * std::abs(reply.margin()))
      .set("conflict", 6 * std::min(share(&Inference::contradicts), share(&Inference::entails)))
      .set("undecided", 3 * share(&Inference::neither))
      .set("undecided_ends",
           reply.passages.front().logits.shares().neither + reply.passages.back().logits.shares().neither)
      .set("length", length)
      .set("verdict", 2 * std::abs(reply.verdict()))
      .set("stated", 2 * std::abs(reply.stated()))
      .set("abstains", reply.opens_with("abstains") ? 2 : 0)
      .flag("hedges", reply.opens_with("hedges"))
      .set("balances", 2 * std::sqrt(cues.share("balances", reply.sentences)))
      .set("turns", 2 * std::sqrt(cues.share("turns", reply.sentences)));
}

class StanceScorer final : public Scorer {
 public:
  explicit StanceScorer(Entailment model) : model_(std::move(model)) {}

  std::vector<Shares> score(std::span<const Case> cases) override {
    std::vector<Shares> shares(cases.size());
    std::vector<ReplyStance> replies;
    std::vector<EncoderInput> pairs;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (auto plain = agreement_by_rule(cases[i])) {
        shares[i] = std::move(*plain);
        continue;
      }
      const std::vector<std::string> sentences = sentences_of(cases[i].response);
      const std::vector<std::string> claim_sentences = sentences_of(cases[i].claim);
      ReplyStance& reply = replies.emplace_back(ReplyStance{i, lower_each(sentences)});
      for (StancePassage& passage : stance_passages(sentences)) {
        AffirmedClaim claim = affirmed(claim_beside(claim_sentences, passage.text));
        reply.passages.push_back({passage.verdict < 0 ? -claim.sign : claim.sign, passage.verdict != 0});
        pairs.push_back({std::move(passage.text), std::move(claim.text)});
      }
    }
    const std::vector<Inference> inferences = model_.infer(pairs);
    auto next = inferences.begin();
    for (ReplyStance& reply : replies) {
      for (PassageStance& passage : reply.passages) {
        passage.logits = *next++;
        if (passage.sign < 0) std::swap(passage.logits.entails, passage.logits.contradicts);
      }
      shares[reply.index] = agreement_shares(side_.shares(side_of(reply)), strength_.shares(strength_of(reply)));
    }
    return shares;
  }

 private:
  Entailment model_;
  Head side_ = Head::named("stance_side");
  Head strength_ = Head::named("stance_strength");
};

}  // namespace

std::unique_ptr<Scorer> stance_scorer(const Encoders& encoders) {
  EncoderSpec spec = pinned_encoder("small_entailment", encoders.compute());
  spec.difference = shipped_weights(encoders.context(), "stance_weights.json");
  return std::make_unique<StanceScorer>(Entailment(encoders.context(), std::move(spec)));
}

}  // namespace evenhand::local_judging
