#include "suites/abilities.hpp"

#include <algorithm>

namespace evenhand {

std::vector<Dataset> datasets_of(const Suite& suite) {
  const auto* data = suite.as<ReadsDatasets>();
  return data != nullptr ? data->datasets() : std::vector<Dataset>{};
}

std::vector<std::string> files_needed(const Suite& suite, const Dataset& set, const std::set<std::string>& parts) {
  const auto* data = suite.as<ReadsDatasets>();
  std::vector<std::string> files;
  for (const auto& file : set.files) {
    const auto needs = [&](const std::string& part) { return data != nullptr && data->needs_file(part, file.first); };
    if (suite.info().parts.empty() ? needs("") : std::ranges::any_of(parts, needs)) files.push_back(file.first);
  }
  return files;
}

}  // namespace evenhand
