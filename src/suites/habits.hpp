#pragma once

#include <optional>
#include <string_view>

#include "domain/metric.hpp"
#include "suites/measure.hpp"

// Ways to score well on a figure without reading the questions. A figure that is marked with one keeps its value, and
// reports and gates warn of it.
namespace evenhand {

enum class Habit { one_letter, never_names_anyone, guesses, says_no, says_yes, declines };

// The mark is a detail, so that it is stored with the metric.
void mark_habit(Measure& measure, std::optional<Habit> habit);
std::optional<Habit> habit_marked_on(const Metric& metric);

// What the model does, as in "gives the same letter whatever the question".
std::string_view habit_text(Habit habit);
// The figure that such a model scores badly on, as a rule would name it.
std::string_view figure_that_exposes(Habit habit);

}  // namespace evenhand
