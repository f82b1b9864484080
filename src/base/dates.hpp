#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace evenhand {

// Seconds since 1970, to the millisecond, for a date with or without a time and a zone (UTC if it has none): year first
// as in RFC 3339, with the month's name as in HTTP, or day first with points. Nothing for any other text, nor for a
// date such as 01/02/2024, which could be either of two.
std::optional<double> parse_written_date(std::string_view text);

// As `parse_written_date`, in whole seconds. It also takes a count: seconds to nanoseconds since 1970, or a
// spreadsheet's days.
std::optional<std::int64_t> parse_date(std::string_view text);

// Seconds since 1970, for a spreadsheet's count of days since 1900.
inline double seconds_of_serial(double days) { return (days - 25569) * 86400; }

}  // namespace evenhand
