#pragma once

#include <memory>
#include <string>

#include "judges/local/catalog.hpp"
#include "judges/local/encoders.hpp"
#include "judges/local/scorer.hpp"

namespace evenhand::local_judging {

struct OpenedScorer {
  // What reports call the judge.
  std::string title;
  std::unique_ptr<Scorer> scorer;
  // That of a model which the assets do not pin.
  std::string identity;
};

// `revision` is that of the spec's checkpoint, where the user named one. Throws ModelUnavailable if the checkpoint
// cannot be downloaded.
OpenedScorer open_scorer(const JudgeKind& kind, const LocalJudgeSpec& spec, const std::string& revision,
                         Encoders& encoders);

}  // namespace evenhand::local_judging
