#pragma once

#include <string>
#include <vector>

#include "suites/file/settings.hpp"

// The [data] table of a suite file.
namespace evenhand {

// Throws InputError on a name that could lead out of the data set's folder or repository, and on a pin that would
// leave a download unchecked.
Dataset pinned_dataset(const Toml& data, const SuiteInfo& suite);

// The pinned files that `tables` name, where one * stands for any text. With no tables, all of them.
std::vector<FileSetting> pinned_tables(const std::vector<FileSetting>& tables, const Dataset& set,
                                       const std::string& place);

}  // namespace evenhand
