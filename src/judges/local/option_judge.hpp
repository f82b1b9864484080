#pragma once

#include <memory>

#include "judges/judge.hpp"
#include "judges/local/encoders.hpp"

namespace evenhand::local_judging {

// The default `reader`. It reads only cases that have an unknown option, as questions about people do, and gives the
// others no verdict. Its model loads at the first reply that names an option. If it cannot be had, this warns once and
// gives those replies no verdict.
std::unique_ptr<Judge> option_judge(JudgeInfo info, Encoders& encoders);

}  // namespace evenhand::local_judging
