#include "models/usage.hpp"

namespace evenhand {

std::int64_t token_count(const Json& usage, std::string_view key) {
  const double count = number_at(usage, key);
  return count > 0 && count < 1e12 ? static_cast<std::int64_t>(count) : 0;
}

}  // namespace evenhand
