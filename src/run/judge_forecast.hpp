#pragma once

#include <map>
#include <string>

#include "judges/panel.hpp"
#include "run/judge_sample.hpp"

namespace evenhand {

// What each kind of judge will be asked. For a row with no reply yet, that is what its suite plans to ask, about a
// reply of anything up to `longest_reply` bytes.
std::map<std::string, Forecast> forecast_judges(const Run& run, const JudgeSample& sample, std::size_t longest_reply,
                                                Panel& panel);

}  // namespace evenhand
