#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

namespace evenhand {

// A two-dimensional array of floats that NumPy saved, read a row at a time.
class NpyFile {
 public:
  // Throws InputError on anything else, or if the file is shorter than its header says.
  explicit NpyFile(const std::filesystem::path& path);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  // The next row. It lasts until the next call.
  std::span<const float> next();

 private:
  std::string source_;
  std::ifstream file_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t value_bytes_ = 0;
  bool is_by_column_ = false;
  std::size_t read_rows_ = 0;
  // One row, or the whole of an array that was saved column by column.
  std::vector<char> bytes_;
  std::vector<float> row_;
};

}  // namespace evenhand
