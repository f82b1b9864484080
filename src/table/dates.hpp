#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace evenhand {

// Seconds since 1970, for a date with or without a time and a zone (UTC if it has none): year first, with the month's
// name, day first with points, seconds or milliseconds since 1970, or a spreadsheet's count of days. Nothing for any
// other text, nor for a date such as 01/02/2024, which could be either of two.
std::optional<std::int64_t> parse_date(std::string_view text);

// Seconds since 1970, for a spreadsheet's count of days since 1900.
inline double seconds_of_serial(double days) { return (days - 25569) * 86400; }

}  // namespace evenhand
