#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace evenhand {

// `write_file` for content that comes in pieces. Unless it is finished, the old file stays as it was.
class FileWriter {
 public:
  explicit FileWriter(std::filesystem::path path);
  ~FileWriter();
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;

  void add(std::string_view piece);
  void finish();

 private:
  std::filesystem::path path_;
  // Empty if the path itself is written to.
  std::filesystem::path draft_;
  std::FILE* file_ = nullptr;
};

}  // namespace evenhand
