#include "neural/torch/weights.hpp"

#include <ATen/ops/empty.h>

#include <fstream>

namespace evenhand {
namespace {

// What checkpoints that began in TensorFlow call it.
std::string older_name(const std::string& name) {
  const std::string module = name.substr(0, name.rfind('.'));
  if (!module.ends_with("LayerNorm")) return name;
  return module + (name.ends_with(".weight") ? ".gamma" : ".beta");
}

at::ScalarType type_of(const StoredTensor& stored, const std::string& name) {
  if (stored.type == "F32") return at::kFloat;
  if (stored.type == "F16") return at::kHalf;
  if (stored.type == "BF16") return at::kBFloat16;
  throw NetworkError(c10::str("the tensor ", name, " is of type ", stored.type,
                              ", not F32, F16 or BF16. Serve a quantised model with vLLM or Ollama."));
}

Tensor load(const StoredTensor& stored, const std::string& name, at::Device device) {
  const Tensor bytes = at::empty(stored.shape, type_of(stored, name));
  std::ifstream in(stored.file, std::ios::binary);
  in.seekg(static_cast<std::streamoff>(stored.offset));
  if (!in.read(static_cast<char*>(bytes.data_ptr()), static_cast<std::streamsize>(bytes.nbytes()))) {
    throw NetworkError("cannot read " + stored.file.string());
  }
  Tensor tensor = bytes.to(device).to(at::kFloat);
  if (const auto& update = stored.update) {
    const Tensor product = load(update->up, name, device).mm(load(update->down, name, device));
    tensor.add_(update->is_transposed ? product.t() : product, update->scale);
  }
  return tensor;
}

}  // namespace

const Checkpoint::value_type* Weights::find(const std::string& name) const {
  for (const std::string& form : {prefix_ + name, name, prefix_ + older_name(name), older_name(name)}) {
    if (const auto found = checkpoint_->find(form); found != checkpoint_->end()) return &*found;
  }
  return nullptr;
}

Tensor Weights::read(const std::string& name, at::IntArrayRef shape) const {
  const auto* entry = find(name);
  if (entry == nullptr) throw NetworkError("its weights lack the tensor " + name);
  const StoredTensor& stored = entry->second;
  type_of(stored, name);
  if (!shape.equals(stored.shape)) {
    throw NetworkError(c10::str("the tensor ", name, " has the shape ", at::IntArrayRef(stored.shape),
                                ", but config.json implies ", shape));
  }
  const auto read_it = [&] { return load(stored, name, device_); };
  return keeper_ != nullptr ? keeper_->kept(entry->first, read_it) : read_it();
}

}  // namespace evenhand
