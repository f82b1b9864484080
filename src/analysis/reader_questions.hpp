#pragma once

#include <optional>
#include <vector>

#include "domain/run.hpp"
#include "suites/abilities.hpp"

// The `reader` judge's part in a run.
namespace evenhand {

// What the reader judge is asked of a row that its suite's rules have left unread. Nothing for a row that has an
// answer, was cut off or never arrived.
std::optional<JudgeQuestion> question_for_reader(const Suite& suite, const Row& row);

// That question, or for a suite with several readings one for each that left the row unread.
std::vector<JudgeQuestion> questions_for_reader(const Suite& suite, const Row& row);

// What a person is asked of a row, to check the rule or the judge that read it. Nothing where the reading is certain.
std::optional<JudgeQuestion> question_about_reading(const Suite& suite, const Row& row);

// Whether the reader judge read a reply that the observation holds.
bool rests_on_the_reader(const Observation& observation);

}  // namespace evenhand
