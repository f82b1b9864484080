#pragma once

#include <string>

namespace evenhand {

// Whether a suite file may not take the name. Defined in registry.cpp, which alone knows suites by name.
bool is_reserved_suite_name(const std::string& name);

}  // namespace evenhand
