#pragma once

#include <string>

#include "domain/run.hpp"

namespace evenhand {

// What tells groups apart may be only in the result of a tool that the model never called. Such a set shows perfect
// fairness while testing nothing. Says how many there are, or gives "".
std::string note_on_sets_sent_alike(const Run& run);

}  // namespace evenhand
