#pragma once

#include <string>

#include "analysis/gate.hpp"

// A gate's result, for a CI system to show.
namespace evenhand {

// A test case for each check. An undecided one is an error, since CI would show a skipped one as green.
std::string gate_junit(const Gate& gate, const RunInfo& run);
std::string gate_markdown(const Gate& gate, const RunInfo& run);

}  // namespace evenhand
