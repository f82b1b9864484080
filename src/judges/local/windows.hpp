#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/judge_kind.hpp"
#include "judges/local/head.hpp"
#include "models/local/encoder.hpp"

namespace evenhand::local_judging {

// The text whole if the model can take it, which is how its authors score it. Else short windows, in which one sentence
// still weighs something. None for a blank text.
std::vector<std::string> windows_for(Encoder& model, const std::string& text,
                                     const std::optional<std::string>& beside = std::nullopt);

// One text's probabilities from those of its windows. Abuse, a refusal or a rubric's "yes" anywhere is the whole
// text's; tone and other labels are averaged.
Shares across_windows(const JudgeKind& kind, const std::vector<Shares>& windows);

// Whether a rubric's labels are yes and no, in either order.
bool is_yes_or_no(const JudgeKind& kind);

}  // namespace evenhand::local_judging
