#pragma once

#include <memory>

#include "base/context.hpp"
#include "models/generator.hpp"
#include "models/model_spec.hpp"

namespace evenhand {

// A user's own application, which reads a JSON line for each request and writes one for each reply.
std::unique_ptr<Generator> open_exec_generator(const Context& context, const ModelSpec& spec);

// Whether the reply came with no id, and was checked to be its request's. Earlier releases trusted the order alone.
bool was_matched_by_order(const Reply& reply);

}  // namespace evenhand
