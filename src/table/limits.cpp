#include "table/limits.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand {

void check_unpacked_size(std::uint64_t bytes, std::string_view place) {
  if (bytes > max_unpacked_bytes) throw InputError("{}: unpacks to over the limit of 2 GiB. Split it.", place);
}

void check_growth(std::uint64_t packed, std::uint64_t unpacked, std::string_view place) {
  constexpr std::uint64_t always_allowed = std::uint64_t{128} << 20U;
  constexpr std::uint64_t max_growth = 300;
  if (unpacked > always_allowed && unpacked / max_growth > packed) {
    throw InputError("{}: unpacks to over the limit of {} times its size. If you trust it, unpack it first.", place,
                     max_growth);
  }
}

void check_shape(std::size_t rows, std::size_t columns, std::string_view place) {
  if (columns > max_columns) throw InputError("{}: over the limit of {} columns", place, with_commas(max_columns));
  if (columns > 0 && rows > max_cells / columns) {
    throw InputError("{}: over the limit of {} cells. Split it, or leave columns out.", place, with_commas(max_cells));
  }
}

}  // namespace evenhand
