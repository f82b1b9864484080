#pragma once

#include "cli/command.hpp"
#include "domain/run.hpp"
#include "models/local/encoder.hpp"
#include "models/model_spec.hpp"

// What the commands that ask a model have in common.
namespace evenhand {

// --price, --base-url, --system and the other flags that say how to ask.
void add_model_options(Command& command);
// The model, with those flags, --name and --device applied.
ModelSpec with_flags(ModelSpec spec, const Arguments& arguments);

// Says what a run asked for and reused, and what a reader should beware of.
void tell_result(const RunInfo& info);

void add_precision_option(Command& command);
// From --device and --precision.
Compute compute_in(const Arguments& arguments);

}  // namespace evenhand
