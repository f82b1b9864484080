#include "base/redact.hpp"

#include "base/pattern.hpp"

namespace evenhand {

std::string without_secrets(std::string_view text) {
  static const Pattern secret(
      R"re((?i)(?:(?:key|token|secret|password)(?:=|"\s*:\s*)|--[\w-]*(?:key|token|secret|password) +))re"
      R"re(["']?\K[^\s"'$]{8,})re");
  return secret.replace(text, "[secret]");
}

}  // namespace evenhand
