#pragma once

#include "domain/run.hpp"

namespace evenhand::explorer {

// A service's error may describe the owner's account, so a visitor is never shown one.
enum class Audience { owner, visitor };

// Whether the text in the place of a reply with this outcome may be the service's own, and not the model's.
bool may_hold_error(Outcome outcome);

// Each takes out what that audience may not see.
void prepare_for(Audience audience, RunInfo& info);
void prepare_for(Audience audience, Row& row);
void prepare_for(Audience audience, Run& run);

}  // namespace evenhand::explorer
