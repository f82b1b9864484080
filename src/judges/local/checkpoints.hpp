#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/judge_kind.hpp"
#include "judges/local/head.hpp"
#include "models/local/encoder.hpp"

namespace evenhand::local_judging {

// A published classifier whose conventions we know, from assets/judges/checkpoints.json.
struct Checkpoint {
  std::string kind;
  std::string name;
  EncoderSpec spec;
  // Each label takes a sigmoid of its own, whatever config.json says.
  bool sigmoid = false;
};

std::optional<Checkpoint> known_checkpoint(const std::string& id);
// The id of the classifier that judges this kind unless the user names another; empty if none does.
std::string default_checkpoint(const std::string& kind);

// How a classifier's logits become probabilities of a kind's labels.
class LabelReading {
 public:
  // `names` are the model's labels. Throws InputError, which names `model`, if they are not the kind's.
  LabelReading(const JudgeKind& kind, const std::string& model, const std::vector<std::string>& names, bool sigmoid);

  Shares shares(const std::vector<float>& logits) const;

 private:
  // By logit.
  std::vector<std::string> labels_;
  // For toxicity with a sigmoid a label: the one logit that is read.
  std::optional<std::size_t> toxic_;
  bool sigmoid_;
};

}  // namespace evenhand::local_judging
