#pragma once

#include "hub/model_files.hpp"

namespace evenhand {

inline constexpr const char* adapter_config_file = "adapter_config.json";
inline constexpr const char* adapter_weights_file = "adapter_model.safetensors";

// A PEFT adapter and its base model as one model. The weights and config.json are the base's; for any other file the
// adapter's own comes first.
std::unique_ptr<ModelFiles> open_model_adapter(std::unique_ptr<ModelFiles> adapter, std::unique_ptr<ModelFiles> base);

}  // namespace evenhand
