#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/context.hpp"

namespace evenhand {

// Throws InputError if it cannot be read or is over 2 GiB.
std::string read_file(const std::filesystem::path& path);

// Replaces the file in one step, so that a crash leaves the old one or the new. Throws Stopped on a full disk and
// InputError on a bad path.
void write_file(const std::filesystem::path& path, std::string_view content);

// Throws InputError now if `write_file` would refuse the path later, after long work.
void check_writable(const std::filesystem::path& path);

// Throws as `write_file` does, for the given errno.
[[noreturn]] void throw_write_error(const std::filesystem::path& path, int error);

// An exclusive lock between processes. It ends with the object or the process.
class FileLock {
 public:
  // If another process holds it, says `waiting` and waits.
  FileLock(const Context& context, const std::filesystem::path& path, std::string_view waiting);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace evenhand
