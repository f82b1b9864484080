#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace evenhand {

// For text that must not be kept: removes these replies from the store in `folder`, with every item that no run holds,
// and leaves none of their bytes in the file. Delete the runs that use the replies first.
void erase_from_store(const std::filesystem::path& folder, const std::vector<std::string>& reply_keys);

}  // namespace evenhand
