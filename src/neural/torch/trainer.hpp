#pragma once

#include "neural/torch/weights.hpp"
#include "neural/trainer.hpp"

namespace evenhand {

// `prefix` is what the class with a language head puts before the bare model's names.
std::unique_ptr<Trainer> make_trainer(const Architecture& architecture, Checkpoint checkpoint,
                                      const std::string& prefix, at::Device device, const TrainerOptions& options);

}  // namespace evenhand
