#pragma once

#include <functional>
#include <string>

namespace evenhand {

// Whether to read the cells of the column with this name. The table lacks the others. An empty filter reads all.
using ColumnFilter = std::function<bool(const std::string& name)>;

}  // namespace evenhand
