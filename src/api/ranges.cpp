#include "api/ranges.hpp"

#include <type_traits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand::api {

template <typename Number>
void Range<Number>::refuse(std::string_view written) const {
  if constexpr (std::is_integral_v<Number>) {
    throw InputError("{}: expected a whole number from {} to {}, not \"{}\"", flag, min, with_commas(max), written);
  } else {
    throw InputError("{}: expected a number from {} to {}, not \"{}\"", flag, min, max, written);
  }
}

template <typename Number>
Number Range<Number>::checked(Number value) const {
  if (!holds(value)) refuse(fmt::format("{}", value));
  return value;
}

template struct Range<std::uint64_t>;
template struct Range<double>;

void check_either(std::string_view flag, std::string_view value, std::string_view first, std::string_view second) {
  if (value != first && value != second) throw InputError("{}: expected {} or {}, not {}", flag, first, second, value);
}

}  // namespace evenhand::api
