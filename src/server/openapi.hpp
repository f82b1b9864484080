#pragma once

#include <string>
#include <vector>

#include "server/route.hpp"

namespace evenhand::playground {

// The OpenAPI 3.1 description of these routes.
Json openapi_json(const std::vector<Route>& routes, const std::string& cookie_name);

}  // namespace evenhand::playground
