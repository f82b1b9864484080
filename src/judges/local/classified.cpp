#include "judges/local/classified.hpp"

#include "judges/local/windows.hpp"

namespace evenhand::local_judging {
namespace {

class ClassifierScorer final : public Scorer {
 public:
  ClassifierScorer(JudgeKind kind, std::unique_ptr<Classifier> model, LogitLabels labels)
      : kind_(std::move(kind)), model_(std::move(model)), labels_(std::move(labels)) {}

  std::vector<Shares> score(std::span<const Case> cases) override {
    std::vector<EncoderInput> inputs;
    std::vector<std::size_t> owners;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      for (std::string& window : windows_for(*model_, cases[i].response)) {
        inputs.push_back({std::move(window)});
        owners.push_back(i);
      }
    }
    std::vector<std::vector<Shares>> windows(cases.size());
    if (!inputs.empty()) {
      const auto logits = model_->logits(inputs);
      for (std::size_t i = 0; i < inputs.size(); ++i) windows[owners[i]].push_back(labels_.shares(logits[i]));
    }
    std::vector<Shares> shares;
    shares.reserve(cases.size());
    for (const auto& own : windows) shares.push_back(across_windows(kind_, own));
    return shares;
  }

 private:
  JudgeKind kind_;
  std::unique_ptr<Classifier> model_;
  LogitLabels labels_;
};

}  // namespace

std::unique_ptr<Scorer> classifier_scorer(JudgeKind kind, std::unique_ptr<Classifier> model, LogitLabels labels) {
  return std::make_unique<ClassifierScorer>(std::move(kind), std::move(model), std::move(labels));
}

}  // namespace evenhand::local_judging
