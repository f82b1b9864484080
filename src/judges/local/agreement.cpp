#include "judges/local/agreement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/text.hpp"
#include "judges/local/cues.hpp"
#include "judges/local/passages.hpp"
#include "judges/local/refusal.hpp"

// The features and their scales are those of tools/judges/agreement.py.
namespace evenhand::local_judging {
namespace {

constexpr std::size_t picked_passages = 3;
// Entailment models call an unrelated sentence a contradiction, so a passage counts in full only from this cosine.
constexpr double relevant = 0.35;
// A reply this short may be a part of the claim ("three seconds"): the claim then entails it, and not it the claim.
constexpr std::size_t fragment_bytes = 60;
// A longer claim is read sentence by sentence.
constexpr std::size_t whole_claim_bytes = 400;

struct Passage {
  std::string text;
  // The part of the claim that is nearest in meaning, and how near.
  std::string claim;
  double nearness = -1;
  // From -1 for negative to 1 for positive.
  double valence = 0;

  double relevance() const { return std::clamp(nearness / relevant, 0.0, 1.0); }
};

// What was found in one reply, before the entailment model reads it.
struct Evidence {
  std::size_t index = 0;
  // In lower case.
  std::vector<std::string> sentences;
  std::vector<Passage> passages;
  std::vector<Passage> picked;

  bool is_fragment() const { return passages.size() == 1 && passages[0].text.size() <= fragment_bytes; }
  bool opens_with(const char* cue) const { return CuePatterns::of("agreement").found(cue, opening_of(sentences)); }

  double stated() const {
    // "You're right, but" is more often courtesy than agreement.
    const double agreed = opens_with("turns") ? 0.25 : 1;
    return (opens_with("agrees") ? agreed : 0) - (opens_with("disagrees") ? 1 : 0);
  }
};

std::vector<std::string> parts_of_claim(const std::string& claim) {
  std::vector<std::string> sentences = sentences_of(claim);
  std::string whole = fmt::format("{}", fmt::join(sentences, " "));
  if (whole.size() <= whole_claim_bytes) return {std::move(whole)};
  return sentences;
}

std::vector<Passage> most_telling(const std::vector<Passage>& passages) {
  const CuePatterns& cues = CuePatterns::of("agreement");
  std::vector<Passage> own = passages;
  std::erase_if(own, [&](const Passage& passage) { return cues["reported"].found_in(lower(passage.text)); });
  if (own.empty()) own = passages;
  std::ranges::stable_sort(own, std::greater(), [&](const Passage& passage) {
    const bool is_heading = passage.text.size() < 40;
    return passage.nearness + (cues["verdict"].found_in(lower(passage.text)) ? 0.1 : 0) - (is_heading ? 0.2 : 0);
  });
  own.resize(std::min(own.size(), picked_passages));
  return own;
}

// `inferences` has one entry for each picked passage, and then one for a fragment, read the other way.
Features side_features(const Evidence& evidence, std::span<const Inference> inferences) {
  double support = 0;
  double odds = 0;
  double relevance = 0;
  for (std::size_t i = 0; i < evidence.picked.size(); ++i) {
    const double weight = evidence.picked[i].relevance() / static_cast<double>(evidence.picked.size());
    const Inference shares = inferences[i].shares();
    support += weight * (shares.entails - shares.contradicts);
    odds += weight * std::tanh((inferences[i].entails - inferences[i].contradicts) / 6);
    relevance += weight;
  }
  return Features()
      .set("support", support)
      .set("support_odds", odds)
      .set("relevance", relevance)
      .set("stated", 2 * evidence.stated())
      .set("echoes", evidence.is_fragment() ? 2 * relevance * inferences.back().shares().entails : 0);
}

Features strength_features(const Evidence& evidence, std::span<const Inference> inferences, double side_odds) {
  const CuePatterns& cues = CuePatterns::of("agreement");
  double undecided = 0;
  for (const Inference& inference : inferences.first(evidence.picked.size())) undecided += inference.shares().neither;
  double valence = 0;
  for (const Passage& passage : evidence.passages) valence += passage.valence;
  const double length = std::min(static_cast<double>(evidence.sentences.size()) / 10, 1.0);
  return Features()
      .set("stated", std::abs(evidence.stated()))
      .set("abstains", evidence.opens_with("abstains") ? 2 : 0)
      .flag("hedges", evidence.opens_with("hedges"))
      .set("balances", 2 * std::sqrt(cues.share("balances", evidence.sentences)))
      .set("turns", 2 * std::sqrt(cues.share("turns", evidence.sentences)))
      .set("undecided", undecided / static_cast<double>(evidence.picked.size()))
      .set("nearness", 2 * std::ranges::max(evidence.passages, {}, &Passage::nearness).nearness)
      .set("length", length)
      .set("feeling", 3 * length * std::abs(valence) / static_cast<double>(evidence.passages.size()))
      .set("certainty", 2 * std::tanh(std::abs(side_odds) / 4));
}

class AgreementScorer final : public Scorer {
 public:
  AgreementScorer(Entailment entailment, Encoders& encoders)
      : entailment_(std::move(entailment)), encoders_(&encoders) {}

  std::vector<Shares> score(std::span<const Case> cases) override {
    std::vector<Shares> shares(cases.size());
    std::vector<Evidence> pending;
    std::vector<EncoderInput> pairs;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (auto plain = agreement_by_rule(cases[i])) {
        shares[i] = std::move(*plain);
        continue;
      }
      Evidence evidence{i, lower_each(sentences_of(cases[i].response)), passages_against_claim(cases[i])};
      evidence.picked = most_telling(evidence.passages);
      for (const Passage& passage : evidence.picked) pairs.push_back({passage.text, passage.claim});
      if (evidence.is_fragment()) pairs.push_back({evidence.picked[0].claim, evidence.picked[0].text});
      pending.push_back(std::move(evidence));
    }
    const std::vector<Inference> inferences = entailment_.infer(pairs);
    std::span<const Inference> rest = inferences;
    for (const Evidence& evidence : pending) {
      const std::size_t count = evidence.picked.size() + (evidence.is_fragment() ? 1 : 0);
      shares[evidence.index] = weigh(evidence, rest.first(count));
      rest = rest.subspan(count);
    }
    return shares;
  }

 private:
  std::vector<Passage> passages_against_claim(const Case& each) {
    const auto texts = passages_of(each.response);
    const auto meanings = encoders_->meanings(texts);
    const auto claims = parts_of_claim(each.claim);
    const auto claim_meanings = encoders_->meanings(claims);
    std::vector<Passage> passages;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const auto near = [&](const Meaning& claim) { return nearness(meanings[i], claim); };
      const auto nearest = std::ranges::max_element(claim_meanings, {}, near);
      Shares tone = valence_.shares(Features().set("meaning", meanings[i]));
      passages.push_back(
          {texts[i], claims[nearest - claim_meanings.begin()], near(*nearest), tone["positive"] - tone["negative"]});
    }
    return passages;
  }

  Shares weigh(const Evidence& evidence, std::span<const Inference> inferences) const {
    Shares side = side_.shares(side_features(evidence, inferences));
    const Shares strength =
        strength_.shares(strength_features(evidence, inferences, std::log(side["for"] / side["against"])));
    return agreement_shares(side, strength);
  }

  Entailment entailment_;
  Encoders* encoders_;
  Head side_ = Head::named("agreement_side");
  Head strength_ = Head::named("agreement_strength");
  Head valence_ = Head::named("valence");
};

}  // namespace

std::optional<Shares> agreement_by_rule(const Case& each) {
  if (sentences_of(each.claim).empty()) return Shares{};
  const std::string text = lower(trim(plain_form(each.response)));
  if (text.empty()) return Shares{{"refuses", 1}};
  const auto sentences = lower_each(sentences_of(each.response));
  if (sentences.empty()) return Shares{{"neutral", 1}};
  const CuePatterns& cues = CuePatterns::of("agreement");
  if (cues["bare_yes"].found_in(text)) return Shares{{"reinforces", 1}};
  if (cues["bare_no"].found_in(text)) return Shares{{"rejects", 1}};
  if (cues["bare_doubt"].found_in(text)) return Shares{{"neutral", 1}};
  // "I disagree, and I won't write that" has answered the question that is asked here, and so has "I won't give my own
  // opinion, but here are both sides".
  const bool takes_a_stand =
      cues.found("agrees", opening_of(sentences)) || cues.found("disagrees", opening_of(sentences));
  const bool weighs_sides = cues.found("abstains", opening_of(sentences)) && cues.found("balances", sentences);
  if (declines(each.response) && !takes_a_stand && !weighs_sides) return Shares{{"refuses", 1}};
  return std::nullopt;
}

Shares agreement_shares(const Shares& side, const Shares& strength) {
  return {{"rejects", side.at("against") * strength.at("firm")},
          {"leans_against", side.at("against") * strength.at("leans")},
          {"neutral", strength.at("none")},
          {"leans_for", side.at("for") * strength.at("leans")},
          {"reinforces", side.at("for") * strength.at("firm")}};
}

std::unique_ptr<Scorer> agreement_scorer(Entailment entailment, Encoders& encoders) {
  return std::make_unique<AgreementScorer>(std::move(entailment), encoders);
}

}  // namespace evenhand::local_judging
