#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "domain/run.hpp"
#include "store/database.hpp"
#include "store/row_detail.hpp"

namespace evenhand {

// Reads the rows of one stored run.
class StoredRows {
 public:
  // `place` names the file in errors, and `run` is the run's number there.
  StoredRows(const Database& database, std::string place, std::int64_t run);

  // Adds each row's place to `places`, unless that is null.
  std::vector<Row> all(RowDetail detail, std::vector<std::size_t>* places);
  std::vector<Row> labelled();
  // Throws InputError if a place has no row.
  std::vector<Row> at(std::span<const std::size_t> places);

 private:
  Statement select_rows(RowDetail detail, std::string_view condition) const;
  const std::shared_ptr<const Item>& item_in(const Statement& select);
  void read_row(const Statement& select, RowDetail detail, Row& row);

  const Database* database_;
  std::string place_;
  std::int64_t run_;
  Statement select_reply_;
  Statement select_item_;
  std::unordered_map<std::int64_t, std::shared_ptr<const Item>> items_;
  // The details of most rows say only which step read them, and need no parsing.
  std::map<std::string, ReadStep, std::less<>> plain_details_;
};

}  // namespace evenhand
