#include "store/database.hpp"

#include <sqlite3.h>

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr int patience_ms = 120'000;

void call_text_function(sqlite3_context* context, int count, sqlite3_value** values) {
  try {
    std::vector<std::string_view> texts;
    texts.reserve(count);
    for (sqlite3_value* value : std::span(values, count)) {
      const auto* bytes = reinterpret_cast<const char*>(sqlite3_value_text(value));
      texts.push_back(bytes == nullptr ? "" : std::string_view(bytes, sqlite3_value_bytes(value)));
    }
    const std::string result = reinterpret_cast<Database::TextFunction>(sqlite3_user_data(context))(texts);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast.
    sqlite3_result_text(context, result.c_str(), -1, SQLITE_TRANSIENT);
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

}  // namespace

Statement::Statement(const Database& database, std::string_view sql)
    : database_(&database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  const int status =
      sqlite3_prepare_v2(database.connection_.get(), sql.data(), static_cast<int>(sql.size()), &prepared, nullptr);
  statement_.reset(prepared);
  if (status != SQLITE_OK) database.fail();
}

void Statement::reset() { sqlite3_reset(statement_.get()); }

void Statement::bind(int index, std::string_view value) {
  // An empty view may have no address, which SQLite would store as NULL.
  const char* bytes = value.empty() ? "" : value.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast.
  if (sqlite3_bind_text64(statement_.get(), index, bytes, value.size(), SQLITE_TRANSIENT, SQLITE_UTF8) != SQLITE_OK) {
    database_->fail();
  }
}

void Statement::bind(int index, std::int64_t value) { sqlite3_bind_int64(statement_.get(), index, value); }

void Statement::bind(int index, double value) { sqlite3_bind_double(statement_.get(), index, value); }

bool Statement::step() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_->fail();
  return status == SQLITE_ROW;
}

std::string_view Statement::view(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return bytes == nullptr ? "" : std::string_view(bytes, sqlite3_column_bytes(statement_.get(), column));
}

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::int64_t Statement::changes() const { return sqlite3_changes64(database_->connection_.get()); }

double Statement::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

Database::Database(const std::filesystem::path& path, Access access)
    : path_(path.string()), connection_(nullptr, sqlite3_close) {
  // Counting memory takes a lock for each allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  // An absolute path cannot be mistaken for a URI or for ":memory:".
  std::string name = std::filesystem::absolute(path).string();
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  if (access == Access::frozen) {
    name = "file://" + replace_all(replace_all(replace_all(name, "%", "%25"), "?", "%3F"), "#", "%23") + "?immutable=1";
    flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI;
  }
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(name.c_str(), &opened, flags, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, patience_ms);
}

void Database::execute(const std::string& sql) const {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

std::int64_t Database::integer(std::string_view sql) const {
  Statement statement(*this, sql);
  return statement.step() ? statement.integer(0) : 0;
}

void Database::transact(const std::function<void()>& work) const {
  execute("BEGIN IMMEDIATE");
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

Statement Database::begin_read_snapshot() const {
  Statement statement(*this, "SELECT count(*) FROM sqlite_schema");
  statement.step();
  return statement;
}

void Database::define(const char* name, TextFunction function) const {
  if (sqlite3_create_function(connection_.get(), name, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                              reinterpret_cast<void*>(function), call_text_function, nullptr, nullptr) != SQLITE_OK) {
    fail();
  }
}

void Database::use_log() const {
  // SQLite does not call the busy handler for this statement.
  for (int waited = 0; waited < patience_ms; waited += sqlite3_sleep(10)) {
    const int status = sqlite3_exec(connection_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (status == SQLITE_OK) return;
    if (status != SQLITE_BUSY) break;
  }
  fail();
}

void Database::fail() const {
  const std::string cause = sqlite3_errmsg(connection_.get());
  switch (sqlite3_errcode(connection_.get())) {
    case SQLITE_FULL:
    case SQLITE_IOERR:
      throw Stopped(
          "{}: the disk is full or failing ({}). What was stored is safe: free some space and repeat the command.",
          path_, cause);
    case SQLITE_BUSY:
      throw Stopped("{}: another process keeps the store locked. Repeat the command later.", path_);
    default:
      throw InputError("{}: cannot use this store ({}). Name another with --store.", path_, cause);
  }
}

}  // namespace evenhand
