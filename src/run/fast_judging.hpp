#pragma once

#include <span>
#include <string>

#include "judges/panel.hpp"
#include "run/judge_sample.hpp"
#include "suites/registry.hpp"

namespace evenhand {

// Has the fast judge answer the questions that may be sampled, for every row, as domain/fast_verdicts.hpp lays out.
// Returns why some verdicts are missing, or "".
std::string add_fast_verdicts(const SuiteRegistry& suites, std::span<Row> rows, Panel& panel, const JudgeSample& sample,
                              RunInfo& info);

}  // namespace evenhand
