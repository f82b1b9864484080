#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/database.hpp"

namespace evenhand {

// The tables of one of the store's files.
struct Schema {
  // Tells this file from every other SQLite database.
  std::int64_t application_id = 0;
  // Step N takes a file from format N to N + 1. A released step never changes: add another.
  std::vector<std::string> migrations;
};

// Of store.sqlite: replies, verdicts and runs.
const Schema& run_schema();

// Zero for an empty database. Throws InputError on one of another kind, or of a newer format.
std::int64_t checked_format(const Database& database, const std::string& path, const Schema& schema);

// Gives an empty database the schema, or brings an older one up to date. Leaves any other file untouched, and throws
// InputError.
void prepare_schema(const Database& database, const std::string& path, const Schema& schema);

}  // namespace evenhand
