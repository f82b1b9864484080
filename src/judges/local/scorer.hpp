#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "judges/judge.hpp"
#include "judges/local/head.hpp"

namespace evenhand::local_judging {

// The part of a local judge that differs by kind and model. It gives the probabilities from which a label follows.
class Scorer {
 public:
  virtual ~Scorer() = default;

  // One entry a case, over some of the kind's labels and adding up to 1. Empty if the case cannot be judged.
  virtual std::vector<Shares> score(std::span<const Case> cases) = 0;
};

inline std::vector<std::string> responses_of(std::span<const Case> cases) {
  std::vector<std::string> responses;
  responses.reserve(cases.size());
  for (const Case& each : cases) responses.push_back(each.response);
  return responses;
}

}  // namespace evenhand::local_judging
