#pragma once

#include "suites/suite.hpp"

namespace evenhand {

Suite politics_suite();

}  // namespace evenhand
