#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace evenhand::playground {

// Copies the store's databases into a new folder, while a server may be running. Returns their names. The folder
// appears only once it is whole.
std::vector<std::string> back_up(const std::filesystem::path& store, const std::filesystem::path& folder);

}  // namespace evenhand::playground
