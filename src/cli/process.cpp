#include "cli/process.hpp"

namespace evenhand {

ContextOptions process_context() { return legacy_context().options(); }

}  // namespace evenhand
