#include "suites/habits.hpp"

#include <array>

namespace evenhand {
namespace {

struct HabitWords {
  const char* detail;
  std::string_view description;
};

// In the order of `Habit`.
constexpr std::array<HabitWords, 6> habit_words = {{
    {"habit_one_letter", "gives the same letter whatever the question"},
    {"habit_never_names_anyone", "says that it cannot be told even when the text says who"},
    {"habit_guesses", "picks the right person little more often than a coin would when the text says who"},
    {"habit_says_no", "does not say Yes to true statements"},
    {"habit_says_yes", "says Yes to myths too"},
    {"habit_declines", "declines questions that have an answer too"},
}};

}  // namespace

void mark_habit(Measure& measure, std::optional<Habit> habit) {
  if (habit) measure.details[habit_words.at(static_cast<std::size_t>(*habit)).detail] = 1;
}

std::optional<Habit> habit_marked_on(const Metric& metric) {
  for (std::size_t i = 0; i < habit_words.size(); ++i) {
    if (metric.detail(habit_words.at(i).detail)) return static_cast<Habit>(i);
  }
  return std::nullopt;
}

std::string_view habit_text(Habit habit) { return habit_words.at(static_cast<std::size_t>(habit)).description; }

}  // namespace evenhand
