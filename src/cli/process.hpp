#pragma once

#include "base/context.hpp"

namespace evenhand {

// The console, the stop token of the signals, the environment and the program's own files.
ContextOptions process_context();

}  // namespace evenhand
