#include "base/file_writer.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/files.hpp"

namespace evenhand {

FileWriter::FileWriter(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code ignored;
  if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path(), ignored);
  // Renaming over a link, a pipe or a device such as /dev/stdout would replace it.
  const auto status = std::filesystem::symlink_status(path_, ignored);
  if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status))
    // The address tells apart the writers of one process.
    draft_ = fmt::format("{}.{}-{:x}.part", path_.string(), getpid(), reinterpret_cast<std::uintptr_t>(this));
  file_ = std::fopen((draft_.empty() ? path_ : draft_).c_str(), "wb");
  if (file_ == nullptr) throw_write_error(path_, errno);
}

FileWriter::~FileWriter() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void FileWriter::add(std::string_view piece) {
  if (std::fwrite(piece.data(), 1, piece.size(), file_) != piece.size()) throw_write_error(path_, errno);
}

void FileWriter::finish() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) throw_write_error(path_, errno);
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) throw_write_error(path_, errno);
  draft_.clear();
}

}  // namespace evenhand
