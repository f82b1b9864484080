#pragma once

#include <optional>
#include <span>

#include "core/run.hpp"
#include "judges/panel.hpp"
#include "suites/suite.hpp"

// The `reader` judge's part in a run.
namespace evenhand {

// What the reader judge is asked of a row that its suite's rules have left unread. Nothing for a row that has an
// answer, was cut off or never arrived.
std::optional<Question> question_for_reader(const Row& row);

// What a person is asked of a row, to check the rule or the judge that read it. Nothing where the reading is certain.
std::optional<Question> question_about_reading(const Row& row);

// Whether the reader judge read a reply that the observation holds.
bool rests_on_the_reader(const Observation& observation);

// The work of a reader that the user named. Its requests are for the replies that are known to need it, and its upper
// limits suppose that every reply still to come does, at about `longest_reply` bytes.
std::optional<Forecast> forecast_reader(std::span<const Row> rows, std::size_t longest_reply, Panel& panel);

}  // namespace evenhand
