#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

// Compiles a hot function twice, and picks by the processor. Both give the same bits.
#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define EVENHAND_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define EVENHAND_VECTORISED
#endif

namespace evenhand::topics {

// Rows of equal length, one after another.
template <typename T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns, T value = {})
      : rows_(rows), columns_(columns), values_(rows * columns, value) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::span<T> operator[](std::size_t row) { return {values_.data() + row * columns_, columns_}; }
  std::span<const T> operator[](std::size_t row) const { return {values_.data() + row * columns_, columns_}; }
  bool operator==(const Matrix&) const = default;

  // Row i of the result is row `order[i]`.
  template <typename Index>
  Matrix rows_at(const std::vector<Index>& order) const {
    Matrix picked(order.size(), columns_);
    for (std::size_t i = 0; i < order.size(); ++i) std::ranges::copy((*this)[order[i]], picked[i].begin());
    return picked;
  }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<T> values_;
};

}  // namespace evenhand::topics
