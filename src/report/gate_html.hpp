#pragma once

#include <string_view>

#include "analysis/gate.hpp"
#include "report/markup.hpp"

namespace evenhand {

// A gate's decision on the run of this label, to stand above a scorecard. Checks that passed are folded away.
Html gate_html(const Gate& gate, std::string_view label);

}  // namespace evenhand
