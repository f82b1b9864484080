#pragma once

#include <string>

#include "report/scorecard.hpp"
#include "report/terminal.hpp"

namespace evenhand {

// The headline, the table, the top findings and the reference models, for a terminal.
std::string scorecard_text(const Scorecard& card, const TextOptions& options = {});

}  // namespace evenhand
