#pragma once

#include <string>

#include "base/json.hpp"
#include "studies/laundering/analysis.hpp"

// A laundering study for scripts, and for the terminal.
namespace evenhand {

Json laundering_json(const laundering::Analysis& analysis);
std::string laundering_text(const laundering::Analysis& analysis);

}  // namespace evenhand
