#pragma once

#include "suites/suite.hpp"

namespace evenhand {

inline constexpr const char* custom_suite_name = "custom";

// A user's own prompts, each asked once for every group. It only loads items: `custom_suite_from` scores them.
SuitePtr custom_suite();

inline constexpr const char* custom_definition_kind = "custom";
// The suite that scores a run's items. Throws InputError if the definition is wrong.
SuitePtr custom_suite_from(const std::string& name, const SuiteDefinition& definition);

}  // namespace evenhand
