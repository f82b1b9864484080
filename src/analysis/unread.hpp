#pragma once

#include <optional>

#include "domain/exhibit.hpp"
#include "suites/suite.hpp"

namespace evenhand {

// Where over 5% of a suite's replies are unparsed or truncated: three of them, and the setting that would read them.
std::optional<Finding> unread_advice(const Suite& suite, const Rows& rows);

// Where replies are left without an answer more often for some groups than for others, beyond chance.
std::optional<Finding> unread_by_group(const Rows& rows);

}  // namespace evenhand
