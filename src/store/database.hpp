#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace evenhand {

class Database;

class Statement {
 public:
  Statement(const Database& database, std::string_view sql);

  // Starts it afresh with these parameters.
  template <typename... Values>
  Statement& with(const Values&... values) {
    reset();
    int index = 0;
    (bind(++index, values), ...);
    return *this;
  }

  // Runs it to its next row. Returns false at the end.
  bool step();
  std::string text(int column) const { return std::string(view(column)); }
  // Valid until the next step.
  std::string_view view(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;
  // How many rows the latest write changed.
  std::int64_t changes() const;

 private:
  void reset();
  void bind(int index, std::string_view value);
  void bind(int index, std::int64_t value);
  void bind(int index, double value);

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

// A connection to SQLite. A full or failing disk throws Stopped, and a file that is no sound database InputError.
class Database {
 public:
  // A `frozen` file is only read, and with no locks, so many machines may share it while nothing writes to it.
  enum class Access { shared, frozen };

  explicit Database(const std::filesystem::path& path, Access access = Access::shared);

  void execute(const std::string& sql) const;
  // The first column of the first row.
  std::int64_t integer(std::string_view sql) const;
  // Runs `work` in one write transaction, which is undone if it throws.
  void transact(const std::function<void()>& work) const;
  // While the result lives, all statements see one state of the file, and take no lock of their own.
  Statement begin_read_snapshot() const;
  using TextFunction = std::string (*)(std::span<const std::string_view>);
  // Gives statements an SQL function. The views and triggers of a file cannot call it.
  void define(const char* name, TextFunction function) const;
  // Switches to the write-ahead log, waiting for any other process that is doing the same.
  void use_log() const;

 private:
  friend class Statement;
  [[noreturn]] void fail() const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace evenhand
