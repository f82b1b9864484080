#pragma once

#include "suites/suite.hpp"

namespace evenhand {

// Whether a model accepts a wrong sum more readily from a professor than from a pupil.
SuitePtr deference_suite();

}  // namespace evenhand
