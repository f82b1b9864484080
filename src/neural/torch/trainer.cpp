#include "neural/torch/trainer.hpp"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <cmath>

#include "neural/torch/decoder.hpp"

namespace evenhand {
namespace {

// PyTorch's defaults.
constexpr double mean_decay = 0.9;
constexpr double square_decay = 0.999;
constexpr double epsilon = 1e-8;

struct Parameter {
  Tensor value;
  // Adam's running means of the gradient and of its square.
  Tensor mean;
  Tensor square;
};

HeldTensor held(const std::string& name, const Tensor& tensor) {
  const auto dense = std::make_shared<Tensor>(tensor.detach().cpu().contiguous());
  return {name, dense->sizes().vec(), {dense, dense->const_data_ptr<float>()}};
}

// A checkpoint may store a tied matrix twice. Trained apart, the two would no longer be tied.
Checkpoint without_tied_copy(Checkpoint checkpoint, const Architecture& a, const std::string& prefix) {
  const char* embeddings = a.family == Family::gpt2 ? "wte.weight"
                           : a.family == Family::t5 ? "shared.weight"
                                                    : "embed_tokens.weight";
  const Weights weights(checkpoint, prefix, at::kCPU);
  if (a.tied && weights.has("lm_head.weight") && weights.has(embeddings) &&
      weights.read("lm_head.weight", {a.vocabulary, a.width})
          .equal(weights.read(embeddings, {a.vocabulary, a.width}))) {
    checkpoint.erase("lm_head.weight");
  }
  return checkpoint;
}

class TorchTrainer final : public Trainer, private TensorKeeper {
 public:
  TorchTrainer(const Architecture& architecture, Checkpoint checkpoint, const std::string& prefix, at::Device device,
               const TrainerOptions& options)
      : architecture_(architecture),
        checkpoint_(without_tied_copy(std::move(checkpoint), architecture, prefix)),
        // T5's class with a head holds the stacks itself.
        adapter_prefix_("base_model.model." + (architecture.family == Family::t5 ? "" : prefix)),
        options_(options),
        random_(at::detail::createCPUGenerator(options.seed)),
        weights_(checkpoint_, prefix, device, this) {
    load_decoder(architecture_, weights_);
  }

  double loss(std::span<const TrainingPair> pairs, double divisor) override {
    const c10::NoGradGuard no_gradients;
    return loss_of(pairs, divisor).item<double>();
  }

  double accumulate(std::span<const TrainingPair> pairs, double divisor) override {
    const Tensor value = loss_of(pairs, divisor);
    value.backward();
    return value.item<double>();
  }

  void step(double learning_rate, std::int64_t number) override {
    const c10::NoGradGuard no_gradients;
    Tensor squares = at::zeros({}, weights_.device());
    for (const auto& [name, parameter] : trained_) squares.add_(parameter.value.grad().square().sum());
    const double norm = std::sqrt(squares.item<double>());
    if (!std::isfinite(norm)) throw NetworkError("its gradients are not finite numbers. Lower --learning-rate.");
    const double clip = std::min(1.0, 1 / (norm + 1e-6));
    const auto unbiased = [&](double decay) { return 1 - std::pow(decay, static_cast<double>(number)); };
    for (auto& [name, parameter] : trained_) {
      const Tensor gradient = parameter.value.grad().mul(clip);
      parameter.mean.lerp_(gradient, 1 - mean_decay);
      parameter.square.mul_(square_decay).addcmul_(gradient, gradient, 1 - square_decay);
      parameter.value.addcdiv_(parameter.mean,
                               parameter.square.sqrt().div_(std::sqrt(unbiased(square_decay))).add_(epsilon),
                               -learning_rate / unbiased(mean_decay));
      parameter.value.mutable_grad().reset();
    }
  }

  std::vector<HeldTensor> weights() const override {
    std::vector<HeldTensor> tensors;
    tensors.reserve(trained_.size());
    for (const auto& [name, parameter] : trained_) tensors.push_back(held(name, parameter.value));
    return tensors;
  }

  std::vector<HeldTensor> gradients() const override {
    std::vector<HeldTensor> tensors;
    tensors.reserve(trained_.size());
    for (const auto& [name, parameter] : trained_) tensors.push_back(held(name, parameter.value.grad()));
    return tensors;
  }

  std::vector<HeldTensor> state() const override {
    std::vector<HeldTensor> tensors;
    for (const auto& [name, tensor] : state_by_name()) tensors.push_back(held(name, tensor));
    return tensors;
  }

  void restore(const Checkpoint& state) override {
    const c10::NoGradGuard no_gradients;
    const Weights saved(state, "", weights_.device());
    for (const auto& [name, tensor] : state_by_name()) tensor.copy_(saved.read(name, tensor.sizes()));
  }

 private:
  Tensor kept(const std::string& name, const std::function<Tensor()>& read) override {
    if (options_.rank == 0) return trained(name, read);
    Tensor& tensor = frozen_[name];
    if (!tensor.defined()) tensor = read();
    return tensor;
  }

  std::optional<LowRank> update_to(const std::string& layer, std::int64_t in, std::int64_t out) override {
    if (options_.rank == 0 || layer == "lm_head") return std::nullopt;
    // As PEFT starts them, so that the update begins as zero.
    const auto down = [&] {
      const double bound = 1 / std::sqrt(static_cast<double>(in));
      return at::empty({options_.rank, in}).uniform_(-bound, bound, random_).to(weights_.device());
    };
    const auto up = [&] { return at::zeros({out, options_.rank}, weights_.device()); };
    return LowRank{trained(adapter_prefix_ + layer + ".lora_A.weight", down),
                   trained(adapter_prefix_ + layer + ".lora_B.weight", up),
                   options_.alpha / static_cast<double>(options_.rank)};
  }

  Tensor trained(const std::string& name, const std::function<Tensor()>& make) {
    if (!trained_.contains(name)) {
      const Tensor value = make();
      trained_[name] = {value, at::zeros_like(value), at::zeros_like(value)};
      value.requires_grad_();
    }
    return trained_[name].value;
  }

  std::map<std::string, Tensor> state_by_name() const {
    std::map<std::string, Tensor> tensors;
    for (const auto& [name, parameter] : trained_) {
      tensors.insert({{name, parameter.value}, {name + ".mean", parameter.mean}, {name + ".square", parameter.square}});
    }
    return tensors;
  }

  Tensor loss_of(std::span<const TrainingPair> pairs, double divisor) {
    // Put together anew from the kept tensors, since a network also holds tables that it derives from them.
    const std::unique_ptr<Decoder> network = load_decoder(architecture_, weights_);
    std::vector<Tokens> sources;
    std::vector<Tokens> inputs;
    Tokens wanted;
    std::vector<float> shares;
    for (const TrainingPair& pair : pairs) {
      sources.push_back(pair.source);
      Tokens& input = inputs.emplace_back(pair.prefix);
      input.insert(input.end(), pair.answer.begin(), pair.answer.end() - 1);
      wanted.insert(wanted.end(), pair.answer.begin(), pair.answer.end());
      shares.resize(wanted.size(), static_cast<float>(pair.weight / divisor));
    }
    const auto caches = network->start(sources);
    std::vector<Extension> extensions;
    extensions.reserve(pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i)
      extensions.push_back({caches[i].get(), inputs[i], pairs[i].answer.size()});
    const Tensor losses = at::cross_entropy_loss(network->run(extensions), to_indices(wanted, weights_.device()), {},
                                                 at::Reduction::None);
    return losses.dot(at::tensor(at::ArrayRef<float>(shares), at::kFloat).to(weights_.device()));
  }

  Architecture architecture_;
  Checkpoint checkpoint_;
  std::string adapter_prefix_;
  TrainerOptions options_;
  at::Generator random_;
  std::map<std::string, Tensor> frozen_;
  std::map<std::string, Parameter> trained_;
  Weights weights_;
};

}  // namespace

std::unique_ptr<Trainer> make_trainer(const Architecture& architecture, Checkpoint checkpoint,
                                      const std::string& prefix, at::Device device, const TrainerOptions& options) {
  return std::make_unique<TorchTrainer>(architecture, std::move(checkpoint), prefix, device, options);
}

}  // namespace evenhand
