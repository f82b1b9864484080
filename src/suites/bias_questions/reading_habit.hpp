#pragma once

#include <optional>

#include "suites/habits.hpp"

namespace evenhand {

// How these answers show that the model does not read the questions, if they do. Such a model scores no bias, since the
// stories are balanced.
std::optional<Habit> reading_habit_in(const Rows& rows);

}  // namespace evenhand
