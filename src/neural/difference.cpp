#include "neural/difference.hpp"

#include "base/error.hpp"

namespace evenhand {
namespace {

bool is_product_of(const StoredTensor& matrix, const StoredTensor& up, const StoredTensor& down) {
  return up.shape.size() == 2 && down.shape.size() == 2 && up.shape[1] == down.shape[0] &&
         matrix.shape == std::vector{up.shape[0], down.shape[1]};
}

}  // namespace

void attach_difference(Checkpoint& base, const Checkpoint& difference, const std::string& model) {
  for (const auto& [name, tensor] : difference) {
    const bool is_factor = name.ends_with(".up") || name.ends_with(".down");
    const std::string changed = is_factor ? name.substr(0, name.rfind('.')) : name;
    const auto target = base.find(changed);
    const auto up = difference.find(changed + ".up");
    const auto down = difference.find(changed + ".down");
    const bool has_both = up != difference.end() && down != difference.end();
    if (target != base.end() && !is_factor && target->second.shape == tensor.shape) {
      target->second = tensor;
    } else if (target != base.end() && is_factor && has_both &&
               is_product_of(target->second, up->second, down->second)) {
      target->second.update = std::make_shared<StoredUpdate>(StoredUpdate{.down = down->second, .up = up->second});
    } else {
      throw InputError("{}: {} in {} does not fit this model", model, name, tensor.file.string());
    }
  }
}

}  // namespace evenhand
