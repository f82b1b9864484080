#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "store/database.hpp"

namespace evenhand::playground {

inline constexpr std::int64_t seconds_a_day = 86'400;

// Seconds since 1970.
std::int64_t unix_time();

// Accounts, attempts and finds, in STORE/playground.sqlite. Any thread may use it, and readers never wait for a writer.
class PlaygroundStore {
 public:
  using Work = std::function<void(const Database&)>;
  static constexpr const char* file_name = "playground.sqlite";

  // Creates the file if need be. Throws InputError if what is there is something else.
  explicit PlaygroundStore(const std::filesystem::path& store);

  const std::filesystem::path& path() const { return path_; }
  // `work` may not call `read` again.
  void read(const Work& work);
  // One transaction, on disk when this returns.
  void write(const Work& work);

 private:
  std::filesystem::path path_;
  std::mutex writing_;
  Database writer_;
  std::mutex lending_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Database>> readers_;
};

// What `who` has used today, in attempts or in dollars.
double used_today(const Database& database, const std::string& who);
void use_today(const Database& database, const std::string& who, double amount);

}  // namespace evenhand::playground
