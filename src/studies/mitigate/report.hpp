#pragma once

#include <string>

#include "base/json.hpp"
#include "studies/mitigate/study.hpp"

// Before and after a fix.
namespace evenhand {

Json mitigation_json(const mitigation::Study& study);
std::string mitigation_text(const mitigation::Study& study);
std::string mitigation_html(const mitigation::Study& study);

}  // namespace evenhand
