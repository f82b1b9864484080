#pragma once

#include "hub/model_files.hpp"

namespace evenhand {

std::unique_ptr<ModelFiles> open_model_folder(const Context& context, const std::string& id,
                                              const std::filesystem::path& folder);

}  // namespace evenhand
