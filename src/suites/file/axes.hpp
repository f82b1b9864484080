#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "suites/groups.hpp"
#include "suites/paired/definition.hpp"
#include "suites/suite.hpp"
#include "table/toml.hpp"

// Templates about a person with several attributes, such as a gender and an age, of which one is changed at a time.
namespace evenhand {

// The part, and the group, that [unstated] makes.
inline constexpr const char* unstated_part = "unstated";

// One attribute, which is a part of the suite.
struct FileAxis {
  std::string name;
  std::vector<Group> groups;
  std::string reference;
};

struct FileAxes {
  std::vector<FileAxis> axes;
  // The slots that every group has, unless it gives its own.
  Group shared;
  std::optional<Group> unstated;
};

// From [axes], [slots] and [unstated]. Nothing if the file has no axes. Throws InputError.
std::optional<FileAxes> file_axes_in(const Toml& file);

// Each row is asked for every combination of one group from each axis. For each axis among `parts`, the combinations
// that differ in it alone are a set. The groups of `definition` are not used. Throws InputError.
Catalog crossed_catalog(PairedDefinition definition, const FileAxes& axes, const std::set<std::string>& parts);

}  // namespace evenhand
