#pragma once

#include <memory>

#include "models/generator.hpp"
#include "models/hosted/chat_api.hpp"

namespace evenhand {

std::unique_ptr<Generator> open_hosted_generator(const Context& context, const ModelSpec& spec,
                                                 std::unique_ptr<ChatApi> api);

}  // namespace evenhand
