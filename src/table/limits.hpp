#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// What a user's file may hold. docs/files.md lists the same figures.
namespace evenhand {

inline constexpr std::uint64_t max_unpacked_bytes = std::uint64_t{2} << 30U;
inline constexpr std::size_t max_cell_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t max_columns = 20'000;
inline constexpr std::size_t max_cells = 100'000'000;

// Each throws InputError, which begins with `place`.
void check_unpacked_size(std::uint64_t bytes, std::string_view place);
// Refuses a decompression bomb long before it fills the memory.
void check_growth(std::uint64_t packed, std::uint64_t unpacked, std::string_view place);
void check_shape(std::size_t rows, std::size_t columns, std::string_view place);

}  // namespace evenhand
