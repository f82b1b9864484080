#pragma once

#include "base/json.hpp"
#include "neural/architecture.hpp"

namespace evenhand {

// From config.json. Both throw InputError, which begins with `model`, for what this runtime cannot run faithfully.
Architecture language_architecture(const Json& config, const std::string& model);
Architecture encoder_architecture(const Json& config, const std::string& model);

}  // namespace evenhand
