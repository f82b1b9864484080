#pragma once

#include "report/scorecard.hpp"

namespace evenhand {

// Sets the headline, the summary and the best model, from the rows and the findings.
void add_headline(Scorecard& card);

}  // namespace evenhand
