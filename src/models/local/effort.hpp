#pragma once

#include "base/context.hpp"
#include "models/model_spec.hpp"

namespace evenhand {

// False in a build for hosted models only, and in the wheel without PyTorch.
bool runs_local_models(const Context& context);

// The multiplications that a local model makes for one token, attention aside.
struct TokenEffort {
  double to_read = 0;
  double to_write = 0;
};

// From config.json alone.
TokenEffort token_effort(const Context& context, const ModelSpec& model);

}  // namespace evenhand
