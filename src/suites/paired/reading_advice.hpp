#pragma once

#include <string>

#include "suites/measure.hpp"

// What to change in a suite's file when many of its replies go unread. Each gives a sentence, or "".
namespace evenhand {

// The `field` that would have these replies read.
std::string field_advice(const Tags& scoring, const Rows& unparsed);
// For replies that hold nothing to read.
std::string prompt_advice(const Tags& scoring);

}  // namespace evenhand
