#pragma once

#include "base/context.hpp"
#include "domain/run.hpp"

namespace evenhand {

// Says what an audit asked and cost, and warns of what makes its figures doubtful.
void tell_result(const Context& context, const RunInfo& info);

}  // namespace evenhand
