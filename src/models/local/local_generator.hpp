#pragma once

#include <memory>

#include "base/context.hpp"
#include "models/generator.hpp"
#include "models/model_spec.hpp"

namespace evenhand {

// An `hf:` model, run in this process. PromptTokens reads its configuration and refuses an unsupported architecture;
// weights download and load at the first `start`.
std::unique_ptr<Generator> open_local_generator(const Context& context, const ModelSpec& spec);

}  // namespace evenhand
