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

// For a person who followed a link to a request that is turned down.
WebResponse error_page(const HttpError& error);

}  // namespace evenhand::playground
