#include "server/settings.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand::playground {

void Limits::set(const std::string& written) {
  const std::map<std::string, std::int64_t*> fields = {{"player-attempts", &player_attempts},
                                                       {"address-attempts", &address_attempts},
                                                       {"all-attempts", &all_attempts},
                                                       {"open-attempts", &open_attempts},
                                                       {"queue", &queue},
                                                       {"sign-ups", &sign_ups},
                                                       {"wrong-passwords", &wrong_passwords},
                                                       {"requests", &requests},
                                                       {"reports", &reports},
                                                       {"address-wrong-passwords", &address_wrong_passwords},
                                                       {"silent-seconds", &silent_seconds},
                                                       {"prompt-characters", &prompt_characters},
                                                       // Its earlier name.
                                                       {"prompt-bytes", &prompt_characters}};
  const auto parts = split(written, '=');
  if (parts.size() != 2 || !fields.contains(parts[0])) {
    throw InputError("--limit {}: expected NAME=N, where NAME is one of {}", written,
                     fmt::join(std::views::keys(fields), ", "));
  }
  const double value = parse_number(parts[1]).value_or(-1);
  if (value < 0 || value > 1e9 || value != std::floor(value)) {
    throw InputError("--limit {}: expected a whole number from 0 to 1,000,000,000", written);
  }
  *fields.at(parts[0]) = static_cast<std::int64_t>(value);
}

}  // namespace evenhand::playground
