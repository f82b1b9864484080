#include "models/local/effort.hpp"

#include "base/error.hpp"
#include "hub/model_files.hpp"
#include "neural/backend.hpp"
#include "neural/config.hpp"

namespace evenhand {
namespace {

double weights_in(const Architecture& network, const Stack& stack) {
  const std::int64_t key_heads = network.key_heads > 0 ? network.key_heads : stack.heads;
  const std::int64_t row =
      2 * (stack.heads + key_heads) * network.head_width + (network.gated ? 3 : 2) * stack.inner_width;
  return static_cast<double>(stack.layers * network.width * row);
}

}  // namespace

bool runs_local_models(const Context& context) {
  try {
    require_local_models(context);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

TokenEffort token_effort(const Context& context, const ModelSpec& model) {
  const Architecture network =
      language_architecture(open_model_files(context, model.id, model.revision)->config(), model.id);
  return {weights_in(network, network.encoder.layers > 0 ? network.encoder : network.decoder),
          weights_in(network, network.decoder) + static_cast<double>(network.vocabulary * network.width)};
}

}  // namespace evenhand
