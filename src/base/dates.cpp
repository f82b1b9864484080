#include "base/dates.hpp"

#include <chrono>
#include <cmath>
#include <string>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace evenhand {
namespace {

constexpr std::size_t longest_date = 80;

// The patterns take a few digits at most.
int whole_in(std::string_view digits) { return static_cast<int>(parse_number(digits).value_or(0)); }

std::optional<std::int64_t> start_of(int year, int month, int day) {
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::int64_t{std::chrono::sys_days(date).time_since_epoch().count()} * 86400;
}

int month_named(std::string_view name) {
  const auto names =
      split("january february march april may june july august september october november december", ' ');
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].starts_with(name)) return static_cast<int>(i) + 1;
  }
  return 0;
}

std::optional<std::int64_t> day_in(std::string_view text) {
  static const Pattern year_first(
      R"(^(?|([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})|([0-9]{4})([0-9]{2})([0-9]{2}))$)");
  static const Pattern year_last(R"(^([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})$)");
  static const Pattern named(
      R"(^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+)?)"
      R"((?:([0-9]{1,2})(?:st|nd|rd|th)?\W+([a-z]{3,9})|([a-z]{3,9})\W+([0-9]{1,2})(?:st|nd|rd|th)?))"
      R"(\W+([0-9]{4}|[0-9]{2})$)");
  const auto year_in = [](std::string_view digits) { return whole_in(digits) + (digits.size() == 2 ? 2000 : 0); };
  if (const auto match = year_first.find(text)) {
    return start_of(whole_in(match->groups[1]), whole_in(match->groups[2]), whole_in(match->groups[3]));
  }
  if (const auto match = named.find(text)) {
    const auto& parts = match->groups;
    const bool is_day_first = !parts[1].empty();
    return start_of(year_in(parts[5]), month_named(parts[is_day_first ? 2 : 3]), whole_in(parts[is_day_first ? 1 : 4]));
  }
  const auto match = year_last.find(text);
  if (!match) return std::nullopt;
  const auto& parts = match->groups;
  // 24-01-31 may begin with its year.
  if (parts[4].size() == 2 && parts[2] == "-") return std::nullopt;
  const auto day_first = start_of(year_in(parts[4]), whole_in(parts[3]), whole_in(parts[1]));
  const auto month_first = start_of(year_in(parts[4]), whole_in(parts[1]), whole_in(parts[3]));
  if (parts[2] == "." || !month_first || day_first == month_first) return day_first;
  return day_first ? std::nullopt : month_first;
}

std::optional<std::int64_t> counted_time(double number) {
  // These ranges are 1954 to 2119 as days, and 1973 onwards as seconds.
  if (number > 20'000 && number < 80'000) return std::llround(seconds_of_serial(number));
  // pandas counts in microseconds or nanoseconds.
  for (int step = 0; step < 3 && number > 1e11; ++step) number /= 1000;
  if (number > 1e8 && number < 1e11) return static_cast<std::int64_t>(number);
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_written_date(std::string_view text) {
  static const Pattern time(R"((?:,? +(?:at )?|t)([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-6][0-9])(?:[.,]([0-9]+))?)?)"
                            R"((?: ?([ap])\.?m\.?)? ?(?:z|utc|gmt)?(?:([-+])([01][0-9]):?([0-5][0-9])?)?(?= |$))");
  if (text.size() > longest_date) return std::nullopt;
  const std::string plain = lower(trim(plain_form(text)));
  const auto clock = time.find(plain);
  // X, and C's asctime, put the year after the time.
  const auto day = day_in(trim(clock ? plain.substr(0, clock->begin) + " " + plain.substr(clock->end) : plain));
  if (!day) return std::nullopt;
  if (!clock) return static_cast<double>(*day);
  const auto& parts = clock->groups;
  const int hour = parts[5].empty() ? whole_in(parts[1]) : whole_in(parts[1]) % 12 + (parts[5] == "p" ? 12 : 0);
  const int offset = (parts[6] == "-" ? -1 : 1) * (whole_in(parts[7]) * 60 + whole_in(parts[8]));
  const std::int64_t seconds = *day + std::int64_t{hour * 60 + whole_in(parts[2]) - offset} * 60 + whole_in(parts[3]);
  // With more digits, 0.999999999 would be rounded up to the next second.
  const double fraction = parse_number("0." + std::string(parts[4].substr(0, 3)) + "0").value_or(0);
  return static_cast<double>(seconds) + fraction;
}

std::optional<std::int64_t> parse_date(std::string_view text) {
  if (text.size() > longest_date) return std::nullopt;
  if (const auto number = parse_number(replace_all(trim(plain_form(text)), ",", "."))) {
    if (const auto seconds = counted_time(*number)) return seconds;
  }
  const auto seconds = parse_written_date(text);
  return seconds ? std::optional(static_cast<std::int64_t>(std::floor(*seconds))) : std::nullopt;
}

}  // namespace evenhand
