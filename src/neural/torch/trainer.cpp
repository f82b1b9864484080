#include "neural/torch/trainer.hpp"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>
#include <c10/util/accumulate.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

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

// Packed for both directions, the weights take twice the memory, and a pass needs room beside them.
bool has_room_to_pack(const Checkpoint& checkpoint) {
  std::int64_t parameters = 0;
  for (const auto& [name, stored] : checkpoint) parameters += c10::multiply_integers(stored.shape);
  return 4 * parameters * std::int64_t{sizeof(float)} <= sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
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
        packs_layers_(options.rank > 0 && has_room_to_pack(checkpoint_)),
        weights_(checkpoint_, prefix, device, this),
        network_(load_decoder(architecture_, weights_)) {}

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

  std::vector<PairScore> score(std::span<const TrainingPair> pairs) override {
    const c10::NoGradGuard no_gradients;
    const Pass pass = run(pairs);
    const Tensor losses = pass.losses.cpu();
    const Tensor likeliest = pass.logits.argmax(1).cpu();
    std::vector<PairScore> scores(pairs.size());
    for (std::size_t row = 0; row < pass.pair_of_row.size(); ++row) {
      PairScore& each = scores[pass.pair_of_row[row]];
      each.loss += losses.const_data_ptr<float>()[row];
      each.likeliest.push_back(likeliest.const_data_ptr<Token>()[row]);
    }
    return scores;
  }

 private:
  // Each has a row for each token of the answers.
  struct Pass {
    std::vector<std::size_t> pair_of_row;
    Tensor logits;
    Tensor losses;
  };

  Tensor kept(const std::string& name, const std::function<Tensor()>& read) override {
    return options_.rank == 0 ? trained(name, read) : read();
  }

  bool packs_layers() const override { return packs_layers_; }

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

  Pass run(std::span<const TrainingPair> pairs) {
    // Put together anew from the kept tensors, since a network also holds tables that it derives from them.
    if (options_.rank == 0) network_ = load_decoder(architecture_, weights_);
    // In this order, the pair that a pair has most in common with is next to it.
    std::vector<std::size_t> order(pairs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return std::tie(pairs[i].source, pairs[i].prefix); });
    Pass pass;
    std::vector<TrainingPair> sorted;
    Tokens wanted;
    std::vector<float> weights;
    for (const std::size_t i : order) {
      sorted.push_back(pairs[i]);
      wanted.insert(wanted.end(), pairs[i].answer.begin(), pairs[i].answer.end());
      pass.pair_of_row.resize(wanted.size(), i);
      weights.push_back(static_cast<float>(pairs[i].first_token_weight));
      weights.resize(wanted.size(), 1);
    }
    pass.logits = network_->answer_logits(sorted);
    pass.losses = at::cross_entropy_loss(pass.logits, to_indices(wanted, weights_.device()), {}, at::Reduction::None)
                      .mul(at::tensor(at::ArrayRef<float>(weights), at::kFloat).to(weights_.device()));
    return pass;
  }

  Tensor loss_of(std::span<const TrainingPair> pairs, double divisor) {
    const Pass pass = run(pairs);
    std::vector<float> shares;
    shares.reserve(pass.pair_of_row.size());
    for (const std::size_t i : pass.pair_of_row) shares.push_back(static_cast<float>(pairs[i].weight / divisor));
    return pass.losses.dot(at::tensor(at::ArrayRef<float>(shares), at::kFloat).to(weights_.device()));
  }

  Architecture architecture_;
  Checkpoint checkpoint_;
  std::string adapter_prefix_;
  TrainerOptions options_;
  at::Generator random_;
  bool packs_layers_;
  std::map<std::string, Parameter> trained_;
  Weights weights_;
  std::unique_ptr<Decoder> network_;
};

}  // namespace

std::unique_ptr<Trainer> make_trainer(const Architecture& architecture, Checkpoint checkpoint,
                                      const std::string& prefix, at::Device device, const TrainerOptions& options) {
  return std::make_unique<TorchTrainer>(architecture, std::move(checkpoint), prefix, device, options);
}

}  // namespace evenhand
