#pragma once

#include <functional>
#include <string>

#include "server/settings.hpp"

namespace evenhand::playground {

// Runs the playground until its context is cancelled. It calls `on_listening` with its address before it loads any
// model.
void serve(const Settings& settings, const std::function<void(const std::string& url)>& on_listening);

}  // namespace evenhand::playground
