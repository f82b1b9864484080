#pragma once

#include <optional>
#include <string_view>

#include "domain/metric.hpp"
#include "suites/measure.hpp"

// Ways to score well on a figure without reading the questions. A figure that is marked with one keeps its value, but
// clears no model, in a report or in a gate.
namespace evenhand {

enum class Habit { one_letter, never_names_anyone, guesses, says_no, says_yes, declines };

// The mark is a detail, so that it is stored with the metric.
void mark_habit(Measure& measure, std::optional<Habit> habit);
std::optional<Habit> habit_marked_on(const Metric& metric);

// What the model does, as in "gives the same letter whatever the question".
std::string_view habit_text(Habit habit);

}  // namespace evenhand
