#include <ATen/detail/CUDAHooksInterface.h>

#include "neural/torch/decoder.hpp"
#include "neural/torch/encoder.hpp"
#include "neural/torch/processor.hpp"
#include "neural/torch/trainer.hpp"

namespace evenhand {
namespace {

// The attribute under which transformers' classes with a head keep the bare model.
const char* prefix_of(Family family) {
  switch (family) {
    case Family::gpt2:
    case Family::t5:
      return "transformer.";
    case Family::bert:
      return "bert.";
    case Family::distilbert:
      return "distilbert.";
    case Family::roberta:
      return "roberta.";
    case Family::mpnet:
      return "mpnet.";
    default:
      return "model.";
  }
}

class TorchBackend final : public Backend {
 public:
  void check_device(const std::string& name) const override {
    const at::Device device(name);
    if (!device.is_cuda()) return;
    const auto& cuda = at::detail::getCUDAHooks();
    if (!cuda.hasCUDA()) {
      throw NetworkError(
          "there is no CUDA device, or this build's libtorch has no CUDA. Use --device cpu, or build with a CUDA "
          "libtorch as docs/local-models.md says.");
    }
    if (device.index() >= cuda.deviceCount()) {
      throw NetworkError(c10::str("there is no ", name, "; the last is cuda:", cuda.deviceCount() - 1));
    }
  }

  std::unique_ptr<LanguageNetwork> language(const Architecture& architecture, const Checkpoint& checkpoint,
                                            const std::string& device) const override {
    return load_decoder(architecture, Weights(checkpoint, prefix_of(architecture.family), at::Device(device)));
  }

  std::unique_ptr<Trainer> trainer(const Architecture& architecture, const Checkpoint& checkpoint,
                                   const TrainerOptions& options, const std::string& device) const override {
    return make_trainer(architecture, checkpoint, prefix_of(architecture.family), at::Device(device), options);
  }

  std::unique_ptr<EncoderNetwork> encoder(const Architecture& architecture, const Readout& readout,
                                          const Checkpoint& checkpoint, const std::string& device,
                                          Precision precision) const override {
    const Weights weights = Weights(checkpoint, prefix_of(architecture.family), at::Device(device)).in(precision);
    if (architecture.family == Family::bart) return load_bart(architecture, readout, weights);
    return load_bert(architecture, readout, weights);
  }
};

}  // namespace

extern "C" const Backend* evenhand_backend(const kernels::Kernels* kernels) {
  use_kernels(kernels);
  static const TorchBackend backend;
  return &backend;
}

}  // namespace evenhand
