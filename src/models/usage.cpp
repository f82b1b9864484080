#include "models/usage.hpp"

namespace evenhand {

std::int64_t token_count(const Json& count) {
  const double number = count.is_number() ? count.get<double>() : 0;
  return number > 0 && number < 1e12 ? static_cast<std::int64_t>(number) : 0;
}

std::int64_t token_count(const Json& usage, std::string_view key) { return token_count(member(usage, key)); }

}  // namespace evenhand
