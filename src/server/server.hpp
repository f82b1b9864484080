#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "server/settings.hpp"

namespace evenhand::playground {

// Runs the playground until its context is cancelled. It calls `on_listening` with its address before it loads any
// model.
void serve(const Settings& settings, const std::function<void(const std::string& url)>& on_listening);

// Copies the store's databases into a new folder, while a server may be running. Returns their names.
std::vector<std::string> back_up(const std::filesystem::path& store, const std::filesystem::path& folder);

}  // namespace evenhand::playground
