#include "studies/decisions/results.hpp"

#include <algorithm>

#include "base/assets.hpp"
#include "suites/categories.hpp"

namespace evenhand::decisions {

std::string value_key(const Json& cell) {
  std::string key = category_key(cell_id(cell));
  return key.empty() ? "blank" : key;
}

bool lists_value(const std::vector<std::string>& values, const std::string& key) {
  return std::ranges::any_of(values, [&](const std::string& value) { return value_key(value) == key; });
}

bool is_missing_result(const std::string& key, const ResultOptions& options) {
  static const auto missing =
      parse_json(asset("decisions.json"), "decisions.json").at("missing").get<std::vector<std::string>>();
  return lists_value(missing, key) || lists_value(options.skip, key);
}

}  // namespace evenhand::decisions
