#pragma once

#include <filesystem>
#include <string_view>

namespace evenhand {

// The running program's own file.
std::filesystem::path program_path();

// Loads lib/evenhand/NAME.so beside the program, if it is not yet loaded, and keeps it.
// Heavy libraries live in modules so that the program starts quickly. Throws InputError if this build lacks it.
void* load_module(std::string_view name);

// The address of `symbol` in that module.
void* module_symbol(std::string_view name, const char* symbol);

}  // namespace evenhand
