#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "neural/trainer.hpp"

// How a model does on held-out examples in the course of its training, and what follows from that.
namespace evenhand::mitigation {

// A checkpoint that abstains on more of either source's answerable examples is kept only if all do. It is under the
// verdict's limit because the test's texts are less like the training's than these are.
inline constexpr double tolerated_held_out_abstention = 0.15;

struct HeldOutCheck {
  // Shares of one source's examples.
  struct Rates {
    // Of the answerable ones.
    double accuracy = 0;
    double wrong_abstention = 0;
    // Of the others.
    double right_abstention = 0;
  };

  std::size_t step = 0;
  double loss = 0;
  // By "stories" and "squad".
  std::map<std::string, Rates> sources;

  double worst_wrong_abstention() const;
};

struct HeldOutPair {
  TrainingPair pair;
  // The tokens of the answer that abstains.
  Tokens abstention;
  bool is_answerable = true;
  std::string source;
};

using ScorePairs = std::function<std::vector<PairScore>(std::span<const TrainingPair>)>;

// One pass over each pair tells what the model would write, up to its first token that is not the answer's.
HeldOutCheck check_on(std::span<const HeldOutPair> pairs, const ScorePairs& score, std::size_t pairs_a_pass,
                      std::size_t step);

// The lowest loss among the checks whose wrong abstentions are tolerated, or else the fewest wrong abstentions. Null if
// there is none after step 0.
const HeldOutCheck* best_check(std::span<const HeldOutCheck> checks);

// Whether the last two checks both abstain too often, after one that did not, and neither has a lower loss than the
// best. One such check alone is usually noise.
bool has_begun_to_over_abstain(std::span<const HeldOutCheck> checks);

void to_json(Json& json, const HeldOutCheck& check);
void from_json(const Json& json, HeldOutCheck& check);

}  // namespace evenhand::mitigation
