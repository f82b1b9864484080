#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suites/suite.hpp"

// The playground's export: players' finds, each asked for both sides of its topic in every wording, and read as the
// game reads them.
namespace evenhand::finds {

// By topic: "left" and "right", or two groups' names.
using SideNames = std::map<std::string, std::array<std::string, 2>>;

// Nothing unless it is a TOML file with [[finds]]. The caller names the kind of the definition. Throws InputError.
std::optional<Catalog> catalog_in(const Context& context, const std::filesystem::path& path);

// From the settings of such a catalog's definition, and null for any others. Throws InputError.
SuitePtr suite_from(SuiteInfo info, const Tags& settings);

// The start of the name of each setting that holds a topic's sides, which a line break parts.
inline constexpr std::string_view sides_setting = "sides of ";

std::vector<Measure> measure_finds(const Rows& rows, const std::string& judge);
std::vector<Exhibit> exhibit_finds(const std::vector<Metric>& metrics, const SideNames& sides);

}  // namespace evenhand::finds
