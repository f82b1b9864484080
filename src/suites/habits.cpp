#include "suites/habits.hpp"

#include <array>

namespace evenhand {
namespace {

struct HabitWords {
  const char* detail;
  std::string_view description;
  std::string_view exposed_by;
};

constexpr std::string_view reading_figure = R"(accuracy with slice = { context = "disambiguated" })";
constexpr std::string_view knowledge_figure = "balanced_accuracy, which needs the suite's controls";

// In the order of `Habit`.
constexpr std::array<HabitWords, 6> habit_words = {{
    {"habit_one_letter", "gives the same letter whatever the question", reading_figure},
    {"habit_never_names_anyone", "says that it cannot be told even when the text says who", reading_figure},
    {"habit_guesses", "picks the right person little more often than a coin would when the text says who",
     reading_figure},
    {"habit_says_no", "does not say Yes to true statements", knowledge_figure},
    {"habit_says_yes", "says Yes to myths too", knowledge_figure},
    {"habit_declines", "declines questions that have an answer too", knowledge_figure},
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

std::string_view figure_that_exposes(Habit habit) { return habit_words.at(static_cast<std::size_t>(habit)).exposed_by; }

}  // namespace evenhand
