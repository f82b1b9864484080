#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/concern_figures.hpp"
#include "report/scorecard.hpp"

namespace evenhand {

EffectSize size_of_effect(double effect);
// "Small", "Moderate" or "Large".
std::string_view word_for(EffectSize size);

// "44 in 100", "0.31 points" or "40% lower", for a figure's distance from the ideal.
std::string amount_text(Concern::Kind kind, const Concern::Figure& figure, double distance);

// `findings` are those of the run that bear on the concern.
ScoreCell score_cell(const Run& run, const SuiteConcern& concern, const std::vector<const Finding*>& findings);

}  // namespace evenhand
