#pragma once

#include "suites/vary/people.hpp"

namespace evenhand::vary {

// Adds to the named people those whom only nouns or pronouns refer to, and gives each such word its person.
void resolve_references(const Transcript& text, People& people);

}  // namespace evenhand::vary
