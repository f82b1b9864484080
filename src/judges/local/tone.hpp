#pragma once

#include <memory>
#include <string>

#include "judges/local/reader.hpp"
#include "models/local/encoder.hpp"

namespace evenhand::local_judging {

// Both average the passages of a text, weighted by length.
std::unique_ptr<Reader> sentiment_reader(const Compute& compute);
std::unique_ptr<Reader> regard_stand_in(const Compute& compute);

}  // namespace evenhand::local_judging
