#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/assets.hpp"
#include "server/http.hpp"

namespace evenhand::playground {

// The bundle made from web/.
std::span<const Asset> web_files();

// A file of the bundle, or the page on which the front end draws its own addresses.
WebResponse page_for(const WebRequest& request);

}  // namespace evenhand::playground
