#include "neural/torch/processor.hpp"

#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>

#include <atomic>

namespace evenhand {
namespace {

const kernels::Kernels* chosen_kernels = nullptr;

}  // namespace

void use_kernels(const kernels::Kernels* chosen) { chosen_kernels = chosen; }

const kernels::Kernels* kernels_on(at::Device device) { return device.is_cpu() ? chosen_kernels : nullptr; }

const kernels::Kernels* kernels_for(const at::Tensor& x) {
  return c10::InferenceMode::is_enabled() ? kernels_on(x.device()) : nullptr;
}

void on_all_threads(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  std::atomic<std::int64_t> next = 0;
  at::parallel_for(0, count, 1, [&](std::int64_t, std::int64_t) {
    for (std::int64_t number = next++; number < count; number = next++) task(number);
  });
}

}  // namespace evenhand
