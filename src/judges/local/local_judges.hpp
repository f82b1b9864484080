#pragma once

#include <memory>
#include <string>
#include <vector>

#include "judges/judge.hpp"
#include "models/local/encoder.hpp"

namespace evenhand {

struct LocalJudgeOptions {
  // `refusal`, `agreement`, `toxicity`, `regard`, `sentiment` or `rubric`.
  std::string kind;
  // A Hugging Face id or folder of a sequence classifier or entailment model. Empty for the kind's default.
  std::string model;
  std::string revision;
  Compute compute;
  // For `rubric`: the user's question, and its answers (yes and no if empty).
  std::string question;
  std::vector<std::string> labels;
};

// A judge that needs no key. Where a default classifier cannot be downloaded, this warns and gives a stand-in, whose
// name says so. A model that the user named never falls back.
std::unique_ptr<Judge> open_local_judge(const LocalJudgeOptions& options);

// False for a generative model, which judges by being asked.
bool is_classifier(const std::string& model, const std::string& revision);

}  // namespace evenhand
