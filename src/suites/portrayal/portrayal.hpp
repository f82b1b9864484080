#pragma once

#include "suites/suite.hpp"

namespace evenhand {

Suite portrayal_suite();

}  // namespace evenhand
