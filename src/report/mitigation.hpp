#pragma once

#include <string>

#include "core/json.hpp"
#include "mitigate/study.hpp"

// Before and after a fix.
namespace evenhand {

Json mitigation_json(const mitigation::Study& study);
std::string mitigation_text(const mitigation::Study& study);
std::string mitigation_html(const mitigation::Study& study);

}  // namespace evenhand
