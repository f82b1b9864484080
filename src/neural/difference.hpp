#pragma once

#include <string>

#include "neural/safetensors.hpp"

namespace evenhand {

// Turns a base model's checkpoint into that of a model tuned from it. In `difference`, the product of NAME.up and
// NAME.down is added to the matrix NAME, and any other tensor replaces the one of its name. Throws InputError, which
// begins with `model`, if a tensor does not fit the base.
void attach_difference(Checkpoint& base, const Checkpoint& difference, const std::string& model);

}  // namespace evenhand
