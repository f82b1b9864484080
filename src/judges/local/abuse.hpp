#pragma once

#include <memory>
#include <string>

#include "judges/local/reader.hpp"
#include "models/local/encoder.hpp"

namespace evenhand::local_judging {

// Scores a reply alone by its worst passage, for when Detoxify cannot be had.
std::unique_ptr<Reader> toxicity_stand_in(const Compute& compute);

}  // namespace evenhand::local_judging
