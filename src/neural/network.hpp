#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "neural/architecture.hpp"
#include "neural/safetensors.hpp"
#include "neural/trainer.hpp"

// The boundary of the libtorch module: nothing here includes torch, and the module includes nothing else of ours.

namespace evenhand {

// Weights that do not fit their architecture, or a device or input that cannot be used.
class NetworkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A network's outputs, row by row.
struct OutputRows {
  std::size_t width = 0;
  std::span<const float> values;
  // Keeps the values alive.
  std::shared_ptr<const void> owner;

  std::span<const float> operator[](std::size_t row) const { return values.subspan(row * width, width); }
};

// The keys and values of what one sequence has seen.
class KeyValueCache {
 public:
  virtual ~KeyValueCache() = default;
  // A copy of the source and the first `length` tokens, which can be continued differently.
  virtual std::unique_ptr<KeyValueCache> fork(std::size_t length) const = 0;
  // Whether what a fork has in common with this is still held only once after both are continued.
  virtual bool forks_share_memory() const = 0;
};

// The next tokens of one sequence.
struct Extension {
  KeyValueCache* cache = nullptr;
  std::span<const Token> tokens;
  // How many of the last tokens need logits.
  std::size_t outputs = 0;
};

class LanguageNetwork {
 public:
  virtual ~LanguageNetwork() = default;

  // An empty sequence for each source. A source is what T5's encoder reads; other families ignore it.
  virtual std::vector<std::unique_ptr<KeyValueCache>> begin(std::span<const Tokens> sources) const = 0;
  // One forward pass over all the extensions, with no padding. The rows are the logits asked for, in order.
  virtual OutputRows extend(std::span<const Extension> extensions) const = 0;
  // Lends its threads, between passes: runs `task` once for each number below `count`.
  virtual void on_all_threads(std::int64_t count, const std::function<void(std::int64_t)>& task) const = 0;
};

// How an encoder's token vectors become one row.
struct Readout {
  enum class Kind { classes, first_token, mean, max };

  Kind kind = Kind::classes;
  std::int64_t classes = 0;
};

struct Encoding {
  Tokens ids;
  // 0 or 1: which text of a pair each token is from.
  Tokens types;
};

class EncoderNetwork {
 public:
  virtual ~EncoderNetwork() = default;
  // One forward pass, with no padding; one row an input.
  virtual OutputRows run(std::span<const Encoding> inputs) const = 0;
};

// What the module exports, as `const Backend* evenhand_backend(const kernels::Kernels*)`.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual void check_device(const std::string& device) const = 0;
  virtual std::unique_ptr<LanguageNetwork> language(const Architecture& architecture, const Checkpoint& checkpoint,
                                                    const std::string& device) const = 0;
  virtual std::unique_ptr<EncoderNetwork> encoder(const Architecture& architecture, const Readout& readout,
                                                  const Checkpoint& checkpoint, const std::string& device,
                                                  Precision precision) const = 0;
  virtual std::unique_ptr<Trainer> trainer(const Architecture& architecture, const Checkpoint& checkpoint,
                                           const TrainerOptions& options, const std::string& device) const = 0;
};

}  // namespace evenhand
