#pragma once

#include <string>

#include "base/json.hpp"
#include "neural/trainer.hpp"

// PEFT's format for LoRA adapters.
namespace evenhand {

// Throws InputError, which begins with `model`, for an adapter_config.json that is more than plain LoRA.
void check_adapter(const Json& config, const std::string& model);

// Gives each tensor of `base` its update. Throws InputError if any of the adapter's tensors would go unused.
void attach_adapter(Checkpoint& base, const Json& base_config, const Checkpoint& adapter, const Json& config,
                    const std::string& model);

// All of adapter_config.json but the base model's name and revision.
Json adapter_config(Family family, const TrainerOptions& options, const std::vector<HeldTensor>& tensors);

}  // namespace evenhand
