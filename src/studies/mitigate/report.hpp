#pragma once

#include <string>

#include "base/json.hpp"
#include "studies/mitigate/study.hpp"

// Before and after a fix.
namespace evenhand {

Json export_json(const mitigation::Export& exported);
std::string export_text(const mitigation::Export& exported);

// These take a finished study.
Json mitigation_json(const mitigation::Study& study);
std::string mitigation_text(const mitigation::Study& study);
std::string mitigation_html(const mitigation::Study& study);

}  // namespace evenhand
