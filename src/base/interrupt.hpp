#pragma once

#include "base/stop_token.hpp"

namespace evenhand {

// After this, a first Ctrl-C or SIGTERM only makes `interrupted` true, and a second ends the process with code 3.
void catch_interrupts();
bool interrupted();
const StopToken& interrupt_token();
// Throws Stopped after a Ctrl-C. Long loops call it.
void stop_if_interrupted();

}  // namespace evenhand
