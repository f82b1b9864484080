#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "domain/run.hpp"
#include "store/database.hpp"

namespace evenhand {

// The ids that the items of a run's rows have in a store. Runs share items, so that repeating one costs little space.
class SavedItems {
 public:
  SavedItems() = default;
  // Adds those that the store lacks, so it needs a write transaction. An audit is saved as it begins and as it ends:
  // `earlier`, which must be of a committed one on this connection, spares looking its items up twice.
  SavedItems(const Database& database, std::span<const Row> rows, const SavedItems& earlier);

  std::int64_t id_in(std::size_t row) const { return rows_[row].id; }

 private:
  struct Saved {
    std::weak_ptr<const Item> item;
    std::int64_t id = 0;
  };

  std::vector<Saved> rows_;
  // It changes when another connection writes, and that may have erased items.
  std::int64_t data_version_ = 0;
};

}  // namespace evenhand
