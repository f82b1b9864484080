#pragma once

#include "base/context.hpp"

namespace evenhand {

// The console, the environment and the program's own files.
ContextOptions process_context();

}  // namespace evenhand
