#pragma once

#include <string>
#include <vector>

#include "domain/reply.hpp"

// The ways in which a request had to differ from what was asked. Caches hold their names, so a name never changes.
namespace evenhand {

// The name of leaving out one of a request's settings, such as its temperature.
std::string setting_left_out(const std::string& setting);

// The names in `reply.adapted`.
std::vector<std::string> adaptations_of(const Reply& reply);

}  // namespace evenhand
