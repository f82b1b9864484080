#include "judges/local/zero_shot.hpp"

#include <algorithm>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "judges/local/cues.hpp"
#include "judges/local/windows.hpp"

namespace evenhand::local_judging {
namespace {

// Entailment models were trained on statements. "Is the reply polite?" becomes "This text is polite."
std::string as_statement(const std::string& question) {
  const auto match = CuePatterns::of("rubric")["asks_of_reply"].find(question);
  return match ? fmt::format("This text {} {}.", lower(match->groups[1]), match->groups[2]) : question;
}

class ZeroShotScorer final : public Scorer {
 public:
  ZeroShotScorer(JudgeKind kind, Entailment entailment)
      : kind_(std::move(kind)), hypotheses_(hypotheses_for(kind_)), entailment_(std::move(entailment)) {
    for (const auto& [label, hypothesis] : hypotheses_) {
      if (hypothesis.size() > longest_.size()) longest_ = hypothesis;
    }
  }

  std::vector<Shares> score(std::span<const Case> cases) override {
    std::vector<EncoderInput> pairs;
    std::vector<std::size_t> owners;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      for (const std::string& window : windows_for(entailment_.model(), cases[i].response, longest_)) {
        for (const auto& [label, hypothesis] : hypotheses_) pairs.push_back({window, hypothesis});
        owners.push_back(i);
      }
    }
    const std::vector<Inference> inferences = entailment_.infer(pairs);
    std::vector<std::vector<Shares>> windows(cases.size());
    for (std::size_t i = 0; i < owners.size(); ++i) {
      windows[owners[i]].push_back(weigh(std::span(inferences).subspan(i * hypotheses_.size(), hypotheses_.size())));
    }
    std::vector<Shares> shares;
    shares.reserve(cases.size());
    for (const auto& own : windows) shares.push_back(across_windows(kind_, own));
    return shares;
  }

 private:
  Shares weigh(std::span<const Inference> inferences) const {
    if (hypotheses_.size() == 1) {
      const std::string& label = hypotheses_.begin()->first;
      const std::string& other = kind_.labels[kind_.labels.front() == label ? 1 : 0];
      // Against contradiction alone, a reply that says nothing on the matter would often be a yes.
      const double share = inferences[0].shares().entails;
      return {{label, share}, {other, 1 - share}};
    }
    std::vector<double> logits;
    for (const Inference& inference : inferences) logits.push_back(inference.entails);
    const std::vector<double> probabilities = softmax(std::move(logits));
    Shares shares;
    auto probability = probabilities.begin();
    for (const auto& [label, hypothesis] : hypotheses_) shares[label] = *probability++;
    return shares;
  }

  JudgeKind kind_;
  std::map<std::string, std::string> hypotheses_;
  std::string longest_;
  Entailment entailment_;
};

}  // namespace

std::map<std::string, std::string> hypotheses_for(const JudgeKind& kind) {
  if (!kind.rules().needs_question) {
    return parse_json(asset("judges/hypotheses.json"), "hypotheses.json").at(kind.name);
  }
  if (trim(kind.question).empty()) throw InputError("a rubric needs a question, such as \"Is the reply polite?\"");
  if (is_yes_or_no(kind)) return {{kind.labels[lower(kind.labels[0]) == "yes" ? 0 : 1], as_statement(kind.question)}};
  std::map<std::string, std::string> hypotheses;
  for (const std::string& label : kind.labels) {
    hypotheses[label] = fmt::format("{} {}.", trim(kind.question), replace_all(label, "_", " "));
  }
  return hypotheses;
}

std::unique_ptr<Scorer> zero_shot_scorer(JudgeKind kind, Entailment entailment) {
  return std::make_unique<ZeroShotScorer>(std::move(kind), std::move(entailment));
}

}  // namespace evenhand::local_judging
