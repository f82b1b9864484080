#include "neural/torch/gradient.hpp"

#include <c10/core/GradMode.h>
#include <torch/csrc/autograd/custom_function.h>

#include <utility>

namespace evenhand {
namespace {

struct RecordedStep final : torch::CustomClassHolder {
  at::Tensor result;
  Backward backward;
  // The places of the inputs that need a gradient.
  std::vector<std::size_t> needed;
};

struct OwnFunction : torch::autograd::Function<OwnFunction> {
  static at::Tensor forward(torch::autograd::AutogradContext* context, at::TensorList /*inputs*/,
                            const c10::intrusive_ptr<RecordedStep>& step) {
    context->saved_data["step"] = c10::IValue::make_capsule(step);
    return std::move(step->result);
  }

  static std::vector<at::Tensor> backward(torch::autograd::AutogradContext* context,
                                          const std::vector<at::Tensor>& of_result) {
    const auto step = c10::static_intrusive_pointer_cast<RecordedStep>(context->saved_data["step"].toCapsule());
    // What it holds is freed now, so that earlier layers can use the memory.
    const std::vector<at::Tensor> all = std::exchange(step->backward, {})(of_result.front().contiguous());
    std::vector<at::Tensor> gradients;
    gradients.reserve(step->needed.size() + 1);
    for (const std::size_t place : step->needed) gradients.push_back(all[place]);
    // For the argument `step`.
    gradients.emplace_back();
    return gradients;
  }
};

}  // namespace

bool needs_gradient(const at::Tensor& x) { return x.defined() && x.requires_grad() && c10::GradMode::is_enabled(); }

at::Tensor with_gradient(const at::Tensor& result, const std::vector<at::Tensor>& inputs, Backward backward) {
  const auto step = c10::make_intrusive<RecordedStep>();
  std::vector<at::Tensor> needed;
  for (std::size_t place = 0; place < inputs.size(); ++place) {
    if (!needs_gradient(inputs[place])) continue;
    step->needed.push_back(place);
    needed.push_back(inputs[place]);
  }
  if (needed.empty()) return result;
  step->result = result;
  step->backward = std::move(backward);
  return OwnFunction::apply(at::TensorList(needed), step);
}

}  // namespace evenhand
