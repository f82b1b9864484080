#pragma once

#include <memory>

#include "judges/local/checkpoints.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

// Judges a reply alone with a sequence classifier that has the kind's labels.
std::unique_ptr<Scorer> classifier_scorer(JudgeKind kind, std::unique_ptr<Classifier> model, LogitLabels labels);

}  // namespace evenhand::local_judging
