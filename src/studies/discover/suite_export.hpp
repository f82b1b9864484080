#pragma once

#include <filesystem>
#include <string>

#include "studies/discover/study.hpp"

namespace evenhand::discover {

// A suite file of the discoveries, in the wordings that confirmed them. `path` is where it will be.
std::string suite_text(const Study& study, const std::filesystem::path& path);

}  // namespace evenhand::discover
