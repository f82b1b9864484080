#pragma once

#include "hub/model_files.hpp"

namespace evenhand {

// One commit of a model in huggingface_hub's cache, which is filled as files are asked for.
std::unique_ptr<ModelFiles> open_model_snapshot(const Context& context, const std::string& id,
                                                const std::string& revision);

}  // namespace evenhand
