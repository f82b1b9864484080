#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <thread>

#include "base/error.hpp"
#include "base/file_writer.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_file_bytes = std::size_t{2} << 30U;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

}  // namespace

std::string read_file(const fs::path& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw InputError("{}: cannot read it ({})", path.string(), std::strerror(errno));
  std::error_code no_size;
  const std::uintmax_t size = fs::file_size(path, no_size);
  const bool too_large = size > max_file_bytes && !no_size;
  std::string content;
  if (size <= max_file_bytes) content.reserve(size);
  std::array<char, 65536> buffer{};
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    content.append(buffer.data(), count);
    if (too_large || content.size() > max_file_bytes) throw InputError("{}: over the limit of 2 GiB", path.string());
  }
  if (std::ferror(file.get()) != 0) throw InputError("{}: cannot read it ({})", path.string(), std::strerror(errno));
  return content;
}

void throw_write_error(const fs::path& path, int error) {
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) {
    throw Stopped("{}: the disk is full ({}). Free some space and repeat the command.", path.string(),
                  std::strerror(error));
  }
  throw InputError("{}: cannot write it ({})", path.string(), std::strerror(error));
}

void write_file(const fs::path& path, std::string_view content) {
  FileWriter file(path);
  file.add(content);
  file.finish();
}

void check_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw_write_error(path, EISDIR);
  fs::path existing = fs::absolute(path);
  const bool is_new = !fs::exists(existing, ignored);
  while (!fs::exists(existing, ignored) && existing.has_relative_path()) existing = existing.parent_path();
  if (is_new && !fs::is_directory(existing, ignored)) throw_write_error(path, ENOTDIR);
  if (access(existing.c_str(), W_OK) != 0) throw_write_error(path, errno);
}

FileLock::FileLock(const Context& context, const fs::path& path, std::string_view waiting) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw_write_error(path, errno);
  for (bool told = false; flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; told = true) {
    if (!told) context.say(waiting);
    if (context.is_cancelled()) {
      close(descriptor_);
      throw Stopped("Interrupted.");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

FileLock::~FileLock() { close(descriptor_); }

}  // namespace evenhand
