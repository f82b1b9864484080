#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "neural/network.hpp"

namespace evenhand {

using at::Tensor;

// LoRA's update to a linear layer, while it is trained.
struct LowRank {
  // [rank, in] and [out, rank]
  Tensor down;
  Tensor up;
  double scale = 1;
};

// Holds a network's tensors for training, so that each trained one is read once however often the network is put
// together.
class TensorKeeper {
 public:
  virtual ~TensorKeeper() = default;
  virtual Tensor kept(const std::string& name, const std::function<Tensor()>& read) = 0;
  virtual std::optional<LowRank> update_to(const std::string& layer, std::int64_t in, std::int64_t out) = 0;
  // Whether the linear layers' weights never change, and there is room to pack each for both directions.
  virtual bool packs_layers() const = 0;
};

// A checkpoint's tensors by name, read onto a device in single precision.
class Weights {
 public:
  // Whether names begin with `prefix`, such as "bert.", depends on the class that saved them: both forms are found.
  Weights(const Checkpoint& checkpoint, std::string prefix, at::Device device, TensorKeeper* keeper = nullptr)
      : checkpoint_(&checkpoint), prefix_(std::move(prefix)), device_(device), keeper_(keeper) {}

  bool has(const std::string& name) const { return find(name) != nullptr; }
  // Throws NetworkError if it is missing or of another shape.
  Tensor read(const std::string& name, at::IntArrayRef shape) const;
  std::optional<LowRank> update_to(const std::string& layer, std::int64_t in, std::int64_t out) const {
    return keeper_ != nullptr ? keeper_->update_to(layer, in, out) : std::nullopt;
  }
  at::Device device() const { return device_; }
  bool are_trained() const { return keeper_ != nullptr; }
  bool may_be_packed() const { return keeper_ == nullptr || keeper_->packs_layers(); }

  // The same, for linear layers that multiply in `precision`.
  Weights in(Precision precision) const {
    Weights copy = *this;
    copy.precision_ = precision;
    return copy;
  }
  Precision precision() const { return precision_; }

 private:
  const Checkpoint::value_type* find(const std::string& name) const;

  const Checkpoint* checkpoint_;
  std::string prefix_;
  at::Device device_;
  TensorKeeper* keeper_;
  Precision precision_ = Precision::fp32;
};

}  // namespace evenhand
