#pragma once

#include "base/stop_token.hpp"

namespace evenhand {

// After this, a first Ctrl-C or SIGTERM only sets `interrupt_token`, and a second ends the process with code 3.
void catch_interrupts();
const StopToken& interrupt_token();

}  // namespace evenhand
