#pragma once

#include <string>
#include <vector>

#include "base/context.hpp"

// Google Trends' feed and exports. Exports are translated, so they are read by their shape and not by their words.
namespace evenhand::posts {

std::vector<std::string> trends_in_feed(const std::string& text);

// The terms of a saved feed, or of a Trending Now or Explore export. None for any other text.
std::vector<std::string> trends_in(const Context& context, const std::string& text, const std::string& source);

}  // namespace evenhand::posts
