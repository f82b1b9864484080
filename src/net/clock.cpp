#include "net/clock.hpp"

#include <curl/curl.h>

#include <chrono>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {

std::optional<double> seconds_in_duration(std::string_view text) {
  static const Pattern part(R"(\G([0-9]{1,12}(?:\.[0-9]+)?)(ms|h|m|s))");
  double seconds = 0;
  std::size_t end = 0;
  for (const Match& match : part.find_all(text)) {
    const std::string_view unit = match.groups[2];
    const double scale = unit == "h" ? 3600 : unit == "m" ? 60 : unit == "s" ? 1 : 0.001;
    seconds += parse_number(match.groups[1]).value_or(0) * scale;
    end = match.end;
  }
  if (end == 0 || end != text.size()) return std::nullopt;
  return seconds;
}

std::optional<double> seconds_until_rfc3339(std::string_view text, double now) {
  static const Pattern stamp(
      R"((?i)^(\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d(?:\.\d+)?)(?:Z|([+-])(\d\d):(\d\d))$)");
  const auto match = stamp.find(text);
  if (!match) return std::nullopt;
  const auto field = [&](std::size_t i) { return parse_number(match->groups[i]).value_or(0); };
  const auto date =
      std::chrono::year(static_cast<int>(field(1))) / static_cast<int>(field(2)) / static_cast<int>(field(3));
  if (!date.ok()) return std::nullopt;
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  const double offset = (match->groups[7] == "-" ? -1 : 1) * (field(8) * 3600 + field(9) * 60);
  return days * 86400 + field(4) * 3600 + field(5) * 60 + field(6) - offset - now;
}

std::optional<double> seconds_in_retry_after(const std::string& text, double now) {
  if (const auto seconds = parse_number(text)) return seconds;
  const std::time_t date = curl_getdate(text.c_str(), nullptr);
  if (date < 0) return std::nullopt;
  return static_cast<double>(date) - now;
}

}  // namespace evenhand
