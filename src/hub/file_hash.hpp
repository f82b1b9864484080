#pragma once

#include <filesystem>
#include <string>

#include "base/context.hpp"
#include "base/hash.hpp"

namespace evenhand {

// Of a file of any size. Throws InputError if it cannot be read, and Stopped on Ctrl-C.
std::string hash_of_content(const Context& context, const std::filesystem::path& path,
                            Hasher hasher = Hasher::sha256());

}  // namespace evenhand
