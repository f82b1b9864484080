#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "suites/paired/readings.hpp"

// With no [read], replies are free text, and are compared in every way that needs no setting.
namespace evenhand {

inline constexpr const char* length_reading = "length";
inline constexpr const char* helpfulness_reading = "helpfulness";
// These begin the names of readings: "tool:refund", "argument:refund.amount" and "word:refunded".
inline constexpr std::string_view argument_reading_prefix = "argument:";
inline constexpr std::string_view tool_reading_prefix = "tool:";
inline constexpr std::string_view word_reading_prefix = "word:";

// Whether the scoring is that of a suite with no [read], `labels` or `expected`.
bool reads_free_replies(const Tags& scoring);

// Every reading but refusal, which is the rows' own.
void each_free_reading(const Tags& scoring, const Rows& rows, const std::function<void(const ReadRows&)>& take);

// The measures of all readings.
void measure_free_replies(const Tags& scoring, const Rows& rows, const TakeMeasure& take);

// The rows to ask once more, so that differences can be set against noise.
Rows free_rows_to_repeat(const Tags& scoring, const Rows& rows);

}  // namespace evenhand
