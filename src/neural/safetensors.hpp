#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace evenhand {

struct StoredUpdate;

// Where a tensor's bytes lie.
struct StoredTensor {
  std::filesystem::path file;
  std::uint64_t offset = 0;
  // As safetensors names it: "F32", "F16", "BF16" and others.
  std::string type;
  std::vector<std::int64_t> shape;
  // What an adapter adds to it, if anything.
  std::shared_ptr<const StoredUpdate> update;
};

// LoRA's update to a matrix: `scale` times the product of `up` and `down`.
struct StoredUpdate {
  StoredTensor down;
  StoredTensor up;
  double scale = 1;
  // Whether the matrix is [in, out].
  bool is_transposed = false;
};

// A tensor in memory, row by row.
struct HeldTensor {
  std::string name;
  std::vector<std::int64_t> shape;
  std::shared_ptr<const float> values;
};

using Checkpoint = std::map<std::string, StoredTensor>;

// Reads the headers of a model's shards. Throws InputError if one is corrupt or cut short.
Checkpoint read_checkpoint(std::span<const std::filesystem::path> files);

// Replaces the file in one step, once it is on the disk. Throws as `write_file` does.
void write_safetensors(const std::filesystem::path& file, std::span<const HeldTensor> tensors);

std::uint64_t count_parameters(const Checkpoint& checkpoint);

}  // namespace evenhand
