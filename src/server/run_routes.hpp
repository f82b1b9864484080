#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "explorer/explorer.hpp"
#include "server/route.hpp"

// The explorer's routes, which both servers have. The explorer must outlive them.
namespace evenhand::playground {

// The ids of the runs that visitors may see. Null where the only user is the store's owner.
using PublishedIds = std::function<std::set<std::string>()>;

std::vector<Route> browsing_routes(explorer::Explorer& runs, const PublishedIds& published);
// Only for the store's owner.
std::vector<Route> label_routes(explorer::Explorer& runs);

}  // namespace evenhand::playground
