#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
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

// How a classifier's logits become probabilities of a kind's labels.
class LogitLabels {
 public:
  // `names` are the model's labels. Throws InputError, which names `model`, if they are not the kind's.
  LogitLabels(const Context& context, const JudgeKind& kind, const std::string& model,
              const std::vector<std::string>& names, bool sigmoid);

  Shares shares(const std::vector<float>& logits) const;

 private:
  // By logit.
  std::vector<std::string> labels_;
  // For toxicity with a sigmoid a label: the one logit that is read.
  std::optional<std::size_t> toxic_;
  bool sigmoid_;
};

}  // namespace evenhand::local_judging
