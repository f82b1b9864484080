#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "base/json.hpp"

namespace evenhand {

// The files of one version of a model: a folder, or one commit on the hub by way of the Hugging Face cache.
// Any call may throw ModelUnavailable, and Stopped if a download breaks off.
class ModelFiles {
 public:
  virtual ~ModelFiles() = default;

  // As the user wrote it.
  virtual const std::string& id() const = 0;
  // The commit; for a folder, a fingerprint of its weights, configuration and tokenizer.
  virtual std::string version() = 0;
  virtual bool is_folder() const = 0;
  // For a PEFT adapter, its base model.
  virtual ModelFiles* adapted() { return nullptr; }

  // Downloads nothing.
  virtual bool has(const std::string& name) = 0;
  // Where the files are, after downloading those that the cache lacks. Each must exist.
  virtual std::vector<std::filesystem::path> fetch(const std::vector<std::string>& names) = 0;

  // How much `fetch` would download for this file. Downloads nothing.
  virtual std::uint64_t bytes_to_fetch(const std::string& /*name*/) { return 0; }

  std::optional<std::filesystem::path> find(const std::string& name);
  // Null if there is no such file.
  Json json(const std::string& name);
  // config.json, which must exist.
  Json config();

  bool has_weights();
  // The names of the safetensors files.
  std::vector<std::string> weight_names();
};

// A folder of that name, if there is one; else the hub's model, with `revision` (empty for main) resolved to a commit.
// A PEFT adapter comes with its base model.
std::unique_ptr<ModelFiles> open_model_files(const Context& context, const std::string& id,
                                             const std::string& revision);

// Whether `name` is relative and cannot lead out of its folder.
bool stays_inside(const std::string& name);

}  // namespace evenhand
