#pragma once

#include <cstddef>
#include <string_view>

#include "report/markup.hpp"
#include "report/scorecard.hpp"

namespace evenhand {

// Text behind a model's mark, in the scorecard's own styles.
Html score_chip_html(std::string_view text, std::size_t model);

// For each concern that has reference models, a bar for each of them and for each run, best first. Empty if none has.
Html yardstick_html(const Scorecard& card);

}  // namespace evenhand
