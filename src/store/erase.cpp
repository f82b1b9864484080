#include "store/erase.hpp"

#include "base/json.hpp"
#include "store/database.hpp"

namespace evenhand {

void erase_from_store(const std::filesystem::path& folder, const std::vector<std::string>& reply_keys) {
  const Database database(folder / "store.sqlite");
  database.transact([&] {
    // Imported replies are stored by their text, so another run may share one.
    Statement(database,
              "DELETE FROM replies WHERE key IN (SELECT value FROM json_each(?) EXCEPT SELECT reply FROM run_rows)")
        .with(dump(reply_keys))
        .step();
    database.execute("DELETE FROM items WHERE id NOT IN (SELECT item FROM run_rows)");
  });
  database.execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}

}  // namespace evenhand
