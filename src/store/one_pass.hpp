#pragma once

#include <fmt/format.h>

#include "store/database.hpp"

namespace evenhand {

// Runs `work`, which reads each page once, with a small page cache. Filling a large one would double its time.
void in_one_pass(const Database& database, const auto& work) {
  const std::int64_t usual = database.integer("PRAGMA cache_size");
  database.execute("PRAGMA cache_size = -2048");
  work();
  database.execute(fmt::format("PRAGMA cache_size = {}", usual));
}

}  // namespace evenhand
