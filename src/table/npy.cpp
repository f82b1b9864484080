#include "table/npy.hpp"

#include <array>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

template <typename T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  if (exponent == 31) return std::numeric_limits<float>::quiet_NaN();
  const auto fraction = static_cast<float>(bits & 1023);
  const float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return (bits >> 15) != 0 ? -size : size;
}

}  // namespace

NpyFile::NpyFile(const std::filesystem::path& path) : source_(path.string()), file_(path, std::ios::binary) {
  if (!file_) throw InputError("{}: cannot read it ({})", source_, std::strerror(errno));
  std::array<char, 12> start{};
  file_.read(start.data(), start.size());
  if (!file_ || !std::string_view(start.data(), start.size()).starts_with("\x93NUMPY"))
    throw InputError("{}: this is not a .npy file. Write one with numpy.save.", source_);
  const std::size_t header_start = start[6] == 1 ? 10 : 12;
  const std::size_t header_size = start[6] == 1 ? load<std::uint16_t>(&start[8]) : load<std::uint32_t>(&start[8]);
  std::string header(std::min<std::size_t>(header_size, 1 << 16), ' ');
  file_.seekg(static_cast<std::streamoff>(header_start)).read(header.data(), std::ssize(header));
  header = valid_utf8(header);

  static const Pattern stated_type(R"('descr':\s*'[<=]f([248])')");
  static const Pattern stated_shape(R"('shape':\s*\(([0-9]{1,10}),\s*([0-9]{1,7}),?\s*\))");
  const auto type = stated_type.find(header);
  const auto shape = stated_shape.find(header);
  if (!type || !shape || header.size() != header_size) {
    throw InputError("{}: expected rows of float16, float32 or float64, and its header says {}", source_,
                     shorten(trim(header), 120));
  }
  value_bytes_ = std::stoul(std::string(type->groups[1]));
  rows_ = std::stoull(std::string(shape->groups[1]));
  columns_ = std::stoull(std::string(shape->groups[2]));
  is_by_column_ = Pattern(R"('fortran_order':\s*True)").found_in(header);
  if (rows_ == 0 || columns_ == 0) throw InputError("{}: the array is empty", source_);
  std::error_code error;
  if (std::filesystem::file_size(path, error) < header_start + header_size + rows_ * columns_ * value_bytes_ || error)
    throw InputError("{}: the file is cut short: it should hold {} of {} values", source_, counted(rows_, "row"),
                     columns_);
  bytes_.resize((is_by_column_ ? rows_ : 1) * columns_ * value_bytes_);
  row_.resize(columns_);
}

std::span<const float> NpyFile::next() {
  if ((!is_by_column_ || read_rows_ == 0) && !file_.read(bytes_.data(), std::ssize(bytes_)))
    throw InputError("{}: cannot read row {}", source_, read_rows_ + 1);
  for (std::size_t i = 0; i < columns_; ++i) {
    const char* value = bytes_.data() + value_bytes_ * (is_by_column_ ? i * rows_ + read_rows_ : i);
    row_[i] = value_bytes_ == 4   ? load<float>(value)
              : value_bytes_ == 8 ? static_cast<float>(load<double>(value))
                                  : from_half(load<std::uint16_t>(value));
  }
  ++read_rows_;
  return row_;
}

}  // namespace evenhand
