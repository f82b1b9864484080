#pragma once

#include "suites/vary/people.hpp"

namespace evenhand::vary {

// Whom the noun, adjective or number at `at` is said of: the writer in "I am a single mother" and "estoy cansada", and
// Ana in "Ana, a Black woman,". `People::nobody` if no one. The words before it must have been resolved.
int person_described_at(const Transcript& text, const People& people, int at);

// The forms of a word that changes with gender: those of the word lists, or for Spanish those of a regular ending.
std::optional<GenderForms> gender_forms_at(const Transcript& text, int at);

}  // namespace evenhand::vary
