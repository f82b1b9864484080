#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/context.hpp"

namespace evenhand {

// Undoes gzip or zstd, told by their first bytes, within the limits. Other bytes come back as they are.
std::string decompress(std::string bytes, std::string_view source);

// Gives `take` each line of a file of any size, compressed or not, until it returns false. Holds one line at a time,
// beside zstd's window. Throws InputError, and Stopped if the context is cancelled.
void stream_lines(const Context& context, const std::filesystem::path& path,
                  const std::function<bool(std::string_view)>& take);

}  // namespace evenhand
