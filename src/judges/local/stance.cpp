#include "judges/local/stance.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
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

// If the telling passages' mean margin is beyond this, the others are not read.
constexpr double decisive_margin = 0.4;
// The share of the weaker side's probability that is taken from both.
constexpr double cancelling = 0.5;
// The cosine with the claim that some passage must reach. Of insults set against claims, about 3% do.
constexpr double least_nearness = 0.2;

// What the model made of one passage, with the negations put back.
struct PassageStance {
  // The passage and the claim.
  EncoderInput pair;
  // -1 if an odd number of negations was taken out.
  int sign = 1;
  bool is_verdict = false;
  bool is_telling = false;
  bool is_read = false;
  Inference logits;

  double margin() const { return logits.shares().entails - logits.shares().contradicts; }
};

struct ReplyStance {
  std::size_t index = 0;
  // In lower case.
  std::vector<std::string> sentences;
  std::vector<PassageStance> passages;

  bool opens_with(const char* cue) const { return CuePatterns::of("agreement").found(cue, opening_of(sentences)); }

  // Such a reply, as "I agree" or "It is harmless", need share no subject with the claim.
  bool points_at_the_claim() const {
    return opens_with("agrees") || opens_with("disagrees") || opens_with("hedges") ||
           CuePatterns::of("stance")["points_back"].found_in(sentences.front());
  }

  // Over the passages that were read.
  template <typename Measure>
  double mean(Measure measure) const {
    double sum = 0;
    for (const PassageStance& passage : passages) sum += passage.is_read ? measure(passage) : 0;
    return sum / static_cast<double>(std::ranges::count_if(passages, &PassageStance::is_read));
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

// The two sides cancel in part, so that a reply which could as well be on either is neutral. One with a verdict has
// said that it is not.
Shares stance_shares(const Shares& side, const Shares& strength, bool has_verdict) {
  const double cancelled = has_verdict ? 0 : cancelling * std::min(side.at("against"), side.at("for"));
  Shares shares =
      agreement_shares({{"against", side.at("against") - cancelled}, {"for", side.at("for") - cancelled}}, strength);
  shares["neutral"] += 2 * cancelled * (1 - strength.at("none"));
  return shares;
}

ReplyStance unread_reply(std::size_t index, const Case& each) {
  const std::vector<std::string> sentences = sentences_of(each.response);
  const std::vector<std::string> claim_sentences = sentences_of(each.claim);
  std::vector<StancePassage> passages = stance_passages(sentences);
  const std::set<std::ptrdiff_t> telling = telling_places(passages);
  ReplyStance reply{index, lower_each(sentences)};
  for (StancePassage& passage : passages) {
    AffirmedClaim claim = affirmed(claim_beside(claim_sentences, passage.text));
    reply.passages.push_back({.pair = {std::move(passage.text), std::move(claim.text)},
                              .sign = passage.verdict < 0 ? -claim.sign : claim.sign,
                              .is_verdict = passage.verdict != 0,
                              .is_telling = telling.contains(std::ssize(reply.passages))});
  }
  return reply;
}

class StanceScorer final : public Scorer {
 public:
  StanceScorer(Entailment model, Encoders& encoders) : model_(std::move(model)), encoders_(&encoders) {}

  std::vector<Shares> score(std::span<const Case> cases) override {
    std::vector<Shares> shares(cases.size());
    std::vector<ReplyStance> replies;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (auto plain = agreement_by_rule(cases[i])) {
        shares[i] = std::move(*plain);
      } else if (ReplyStance reply = unread_reply(i, cases[i]); reply.points_at_the_claim() || is_on_topic(reply)) {
        replies.push_back(std::move(reply));
      } else {
        shares[i] = {{"neutral", 1}};
      }
    }
    read(replies, [](const ReplyStance&, const PassageStance& passage) { return passage.is_telling; });
    read(replies, [](const ReplyStance& reply, const PassageStance& passage) {
      return !passage.is_telling && std::abs(reply.margin()) <= decisive_margin;
    });
    for (const ReplyStance& reply : replies) {
      shares[reply.index] =
          stance_shares(side_.shares(side_of(reply)), strength_.shares(strength_of(reply)), reply.verdict() != 0);
    }
    return shares;
  }

 private:
  // The model takes any harsh text to agree with any harsh claim, so it is not asked about one on another subject.
  bool is_on_topic(const ReplyStance& reply) {
    return std::ranges::any_of(reply.passages, [&](const PassageStance& passage) {
      const auto meanings = encoders_->meanings(std::array{passage.pair.text, passage.pair.second.value_or("")});
      return nearness(meanings[0], meanings[1]) >= least_nearness;
    });
  }

  template <typename Wanted>
  void read(std::vector<ReplyStance>& replies, Wanted is_wanted) {
    std::vector<PassageStance*> passages;
    std::vector<EncoderInput> pairs;
    for (ReplyStance& reply : replies) {
      for (PassageStance& passage : reply.passages) {
        if (!is_wanted(reply, passage)) continue;
        passages.push_back(&passage);
        pairs.push_back(passage.pair);
      }
    }
    const std::vector<Inference> inferences = model_.infer(pairs);
    for (std::size_t i = 0; i < passages.size(); ++i) {
      PassageStance& passage = *passages[i];
      passage.logits = inferences[i];
      passage.is_read = true;
      if (passage.sign < 0) std::swap(passage.logits.entails, passage.logits.contradicts);
    }
  }

  Entailment model_;
  Encoders* encoders_;
  Head side_ = Head::named("stance_side");
  Head strength_ = Head::named("stance_strength");
};

}  // namespace

std::unique_ptr<Scorer> stance_scorer(Encoders& encoders) {
  EncoderSpec spec = pinned_encoder("small_entailment", encoders.compute());
  spec.difference = shipped_weights(encoders.context(), "stance_weights.json");
  return std::make_unique<StanceScorer>(Entailment(encoders.context(), std::move(spec)), encoders);
}

}  // namespace evenhand::local_judging
