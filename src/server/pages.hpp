#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/assets.hpp"
#include "server/http.hpp"

namespace evenhand::playground {

// Which of the two front ends in web/.
enum class Front { playground, viewer };

// The bundle made from web/.
std::span<const Asset> web_files();

// A file of the bundle, or the page on which the front end draws its own addresses.
WebResponse page_for(Front front, const WebRequest& request);

// For a person who followed a link to a request that is turned down.
WebResponse error_page(Front front, const HttpError& error);

}  // namespace evenhand::playground
