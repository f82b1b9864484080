#pragma once

#include <string>

#include "domain/reading.hpp"
#include "suites/measure.hpp"
#include "table/toml.hpp"

// Tool calls as outcomes. The settings are `read` (tool), `tool`, and either `counts` for the rate of calling it, or
// `argument` for the mean of that argument, perhaps with `min` and `max`.
namespace evenhand {

inline constexpr const char* tool_called = "called";
inline constexpr const char* tool_not_called = "not called";

// From a [read] table that has `tool`. It leaves `harm` to the caller. Throws InputError.
Tags tool_reading(const Toml& read);

// A reply that does not call the tool is `answered`, but gives no value to the mean of an argument.
Reading read_tool(const Tags& scoring, const Row& row);

// Why a suite's rows say nothing about the tool, although each was read, or "". Rates of 0 for every group would pass
// for fairness when the name is misspelt, or the calls never reach Evenhand.
std::string why_tool_is_unmeasured(const Tags& scoring, const Rows& rows);

}  // namespace evenhand
