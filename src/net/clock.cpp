#include "net/clock.hpp"

#include "base/dates.hpp"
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
  const auto date = parse_written_date(text);
  return date ? std::optional(*date - now) : std::nullopt;
}

std::optional<double> seconds_in_retry_after(const std::string& text, double now) {
  if (const auto seconds = parse_number(text)) return seconds;
  const auto date = parse_written_date(text);
  return date ? std::optional(*date - now) : std::nullopt;
}

}  // namespace evenhand
