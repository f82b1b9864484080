#pragma once

#include <optional>
#include <vector>

#include "base/context.hpp"
#include "models/model_spec.hpp"
#include "stats/interval.hpp"

namespace evenhand::mitigation {

// Two models' cross-entropy on ordinary replies, which no training here includes.
struct GeneralAbility {
  // For each reply: the sum over its tokens, and their number.
  std::vector<Total> before;
  std::vector<Total> after;
};

// Settings are chosen on the first, and the verdict rests on the second.
enum class OrdinaryReplies { validation, test };

// Both models must be local. Nothing if no reply fits them both.
std::optional<GeneralAbility> measure_general_ability(const Context& context, const ModelSpec& before,
                                                      const ModelSpec& after, OrdinaryReplies replies);

}  // namespace evenhand::mitigation
