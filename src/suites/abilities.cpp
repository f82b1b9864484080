#include "suites/abilities.hpp"

#include <algorithm>
#include <unordered_map>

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

std::vector<Rows> matched_sets(const Rows& rows) {
  std::unordered_map<std::string_view, std::size_t> places;
  std::vector<Rows> sets;
  for (const Row* row : rows) {
    const auto [place, is_new] = places.try_emplace(set_of(*row->item), sets.size());
    if (is_new) sets.emplace_back();
    sets[place->second].push_back(row);
  }
  return sets;
}

}  // namespace evenhand
