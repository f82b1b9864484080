#include "store/saved_items.hpp"

#include <unordered_map>

#include "base/hash.hpp"
#include "store/codec.hpp"

namespace evenhand {

SavedItems::SavedItems(const Database& database, std::span<const Row> rows, const SavedItems& earlier)
    : data_version_(database.integer("PRAGMA data_version")) {
  Statement insert(database, "INSERT OR IGNORE INTO items (id, hash, item) VALUES (?, ?, ?)");
  Statement select(database, "SELECT id FROM items WHERE hash = ?");
  std::int64_t last_id = database.integer("SELECT max(id) FROM items");
  const auto stored_id = [&](const Item& item) {
    const std::string text = json_text_of(item);
    const std::string hash = fingerprint({text});
    insert.with(last_id + 1, hash, text).step();
    if (insert.changes() > 0) return ++last_id;
    select.with(hash).step();
    return select.integer(0);
  };

  const std::size_t known = data_version_ == earlier.data_version_ ? earlier.rows_.size() : 0;
  std::unordered_map<const Item*, std::int64_t> ids;
  rows_.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& item = rows[i].item;
    if (i < known && earlier.rows_[i].item.lock() == item) {
      rows_.push_back(earlier.rows_[i]);
      continue;
    }
    const auto [entry, is_new] = ids.try_emplace(item.get());
    if (is_new) entry->second = stored_id(*item);
    rows_.push_back({item, entry->second});
  }
}

}  // namespace evenhand
