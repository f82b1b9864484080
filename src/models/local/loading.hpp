#pragma once

#include "hub/model_files.hpp"
#include "neural/network.hpp"

namespace evenhand {

// Checks the device, and only then downloads the weights and reads their headers. The memory must hold `copies` of
// them.
Checkpoint fetch_checkpoint(const Context& context, ModelFiles& files, const std::string& device,
                            std::size_t copies = 1);

// How many tokens to put in one forward pass: enough for fast matrix products, few enough to end in about a second.
std::size_t tokens_per_pass(const Checkpoint& checkpoint, const std::string& device);

// Call it inside a `catch`. Throws what was caught, in the program's own types and with the model's name.
[[noreturn]] void rethrow_for(const std::string& model);

}  // namespace evenhand
