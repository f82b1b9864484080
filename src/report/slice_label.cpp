#include "report/slice_label.hpp"

#include <fmt/ranges.h>

#include <vector>

#include "suites/findings.hpp"

namespace evenhand {

std::string slice_label(const Tags& slice) {
  std::vector<std::string> parts;
  const bool has_group = slice.contains("group");
  if (has_group) parts.push_back(spaced(slice.at("group")));
  if (has_group && slice.contains("against")) parts.back() += " against " + spaced(slice.at("against"));
  for (const auto& [key, value] : slice) {
    if (!has_group || (key != "group" && key != "against")) parts.push_back(spaced(key) + ": " + spaced(value));
  }
  return parts.empty() ? "All" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace evenhand
