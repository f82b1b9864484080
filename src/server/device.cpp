#include "server/device.hpp"

// This cannot share a file with ask/, which has another type called Tokens.
#include "neural/backend.hpp"

namespace evenhand::playground {

void check_device(const std::string& device) { device_kind(device); }

}  // namespace evenhand::playground
