#pragma once

#include <string>
#include <string_view>

#include "table/column_filter.hpp"
#include "table/table.hpp"

namespace evenhand {

// What the module `parquet` exports as evenhand_parquet. Both throw std::runtime_error.
struct ParquetCodec {
  Table (*read)(std::string_view bytes, const ColumnFilter& filter);
  std::string (*write)(const Table& table);
};

}  // namespace evenhand
