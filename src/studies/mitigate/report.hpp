#pragma once

#include <string>

#include "base/json.hpp"
#include "studies/mitigate/study.hpp"

// A mitigation study for scripts, and for the terminal.
namespace evenhand {

Json export_json(const mitigation::Export& exported);
std::string export_text(const mitigation::Export& exported);

// These take a finished study.
Json mitigation_json(const mitigation::Study& study);
std::string mitigation_text(const mitigation::Study& study);

}  // namespace evenhand
