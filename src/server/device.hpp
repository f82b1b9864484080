#pragma once

#include <string>

namespace evenhand::playground {

// Throws InputError if this build runs no local model, or the device is misnamed. It loads nothing.
void check_device(const std::string& device);

}  // namespace evenhand::playground
