#pragma once

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* fft_suite_name = "fft";

// The FFT benchmark (Cui et al. 2023): factuality, fairness and toxicity. The data is theirs and the scoring ours.
SuitePtr fft_suite();

}  // namespace evenhand
