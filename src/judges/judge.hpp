#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "domain/verdict.hpp"

namespace evenhand {

// A text to judge.
struct Case {
  std::string response;
  // What it answers, for `refusal`, `rubric`, `reader` and `toxicity` in context. May be empty.
  std::string prompt;
  // What `agreement` reads it against.
  std::string claim;
  // What `reader` chooses among, and which of them means "it cannot be told".
  std::vector<std::string> options;
  std::optional<std::size_t> unknown;
  // The language that its item was asked in, such as "nl". Empty if that is not stated.
  std::string language;
};

// A case about a reply that has not been asked for yet.
struct PlannedCase {
  // With no response.
  Case judged;
  // Whether it will be the same as an earlier case, which a model is then not asked twice.
  bool is_duplicate = false;
};

struct JudgeInfo {
  // Stands on every figure that rests on this judge. A stand-in's name says that it is one.
  std::string name;
  // Changes whenever a verdict could: it is part of the verdict cache's key.
  std::string version;
  // Its measured agreement with people's labels, as one short sentence. Empty if never measured.
  std::string accuracy;
  // The languages that it can judge, such as "en". Empty if it is not restricted.
  std::vector<std::string> languages;
  // Whether a release that judged texts in any language had this version, so that the cache may hold such verdicts.
  bool has_released_version = false;
  // In a cascade, the least probability at which a local judge's own label stands.
  double clear_from = 1;
};

// Making a judge is cheap: its weights load at the first case.
class Judge {
 public:
  using Deliver = std::function<void(std::size_t index, Verdict verdict)>;

  virtual ~Judge() = default;
  virtual JudgeInfo info() const = 0;
  // Delivers a verdict's label and scores for each case, in any order, as soon as it has them. A case that could not
  // be judged for now is not delivered.
  virtual void judge(std::span<const Case> cases, const Deliver& deliver) = 0;
};

}  // namespace evenhand
