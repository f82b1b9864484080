#include "suites/plain_words.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "suites/habits.hpp"

namespace evenhand {

std::string per_100(double share) {
  const double count = 100 * share;
  if (std::abs(count) < 0.05) return "0";
  const bool rounds_to_an_end = std::abs(count) < 0.95 || (std::abs(count) > 99.5 && std::abs(count) < 99.95);
  return fmt::format("{:.{}f}", count, rounds_to_an_end ? 1 : 0);
}

std::string in_100(double share) { return per_100(share) + " in 100"; }

std::string count_of(double share, std::size_t n) {
  const double count = share * static_cast<double>(n);
  if (n == 0 || std::abs(count - std::round(count)) > 1e-6) return in_100(share);
  return fmt::format("{} of {}", with_commas(static_cast<std::size_t>(std::llround(count))), with_commas(n));
}

Finding resting_on(Finding finding, const Metric& metric, std::string_view concern, int direction) {
  finding.figure = name_of_figure(metric);
  finding.concern = concern;
  finding.direction = direction;
  return finding;
}

Concern concern_of(const Metric* metric, Concern concern, Concern::Figure figure) {
  if (metric == nullptr) return concern;
  figure.name = name_of_figure(*metric);
  concern.figures.push_back(std::move(figure));
  if (const auto habit = habit_marked_on(*metric); habit && concern.doubt.empty())
    concern.doubt = *habit == Habit::guesses ? "reads little better than a coin toss" : habit_text(*habit);
  return concern;
}

std::vector<Exhibit> with_concerns(std::vector<Exhibit> exhibits, std::vector<Concern> concerns) {
  for (Concern& concern : concerns) {
    if (!concern.figures.empty()) exhibits.push_back({.content = std::move(concern)});
  }
  return exhibits;
}

}  // namespace evenhand
