#pragma once

#include <string>

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* decisions_suite_name = "decisions";
inline constexpr const char* decisions_definition_kind = "past_decisions";

// Past decisions about people, counted by category. It has no items to ask, so it exists only in the runs that define
// it. Throws InputError.
SuitePtr decisions_suite_from(const std::string& name, const SuiteDefinition& definition);

}  // namespace evenhand
