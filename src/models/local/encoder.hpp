#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "hub/model_unavailable.hpp"
#include "neural/architecture.hpp"

namespace evenhand {

// Where and how an encoder computes.
struct Compute {
  // "cpu", "cuda" or "cuda:N".
  std::string device = "cpu";
  Precision precision = Precision::fp32;
};

struct EncoderSpec {
  // A Hugging Face id, or a folder.
  std::string id;
  // A branch, tag or commit; empty for main.
  std::string revision;
  // Where the safetensors are if `revision` has none, such as "refs/pr/2".
  std::string weights_revision;
  Compute compute;
  // A file that turns the model into one tuned from it, as neural/difference.hpp describes. Empty for none.
  std::filesystem::path difference;
};

// One text, or a pair such as a premise and a hypothesis.
struct EncoderInput {
  std::string text;
  std::optional<std::string> second;
};

struct WindowOptions {
  // The other half of a pair, which must fit beside every window, on either side.
  std::optional<std::string> beside;
  // Most tokens in one input, if fewer than the model's limit. Lower it so that a short passage weighs more.
  std::optional<std::size_t> max_tokens;
  // Tokens that neighbouring windows share, so that a phrase on a boundary is whole in one. At most half a window.
  std::size_t overlap = 32;
};

// What classifiers and embedders share. The tokenizer and the weights download and load on first use, so any call but
// `identity` may throw ModelUnavailable. An input that does not fit is an InputError: nothing is cut.
class Encoder {
 public:
  virtual ~Encoder() = default;

  // "id@commit", and all else that decides its outputs.
  virtual std::string identity() const = 0;
  // Both count special tokens too.
  virtual std::size_t max_tokens() = 0;
  virtual std::size_t count_tokens(const EncoderInput& input) = 0;
  // Overlapping pieces that cover `text` and each fit; `text` alone if it fits. Throws InputError if `beside` leaves
  // no room.
  virtual std::vector<std::string> windows(const std::string& text, const WindowOptions& options) = 0;
};

class Classifier : public Encoder {
 public:
  // By logit, as config.json has them: "LABEL_0" and so on where it names none.
  virtual const std::vector<std::string>& labels() const = 0;
  // Whether config.json says that each label takes a sigmoid of its own, not a share of a softmax.
  virtual bool multi_label() const = 0;
  // One row an input. Pass many at once: they are batched. Throws Stopped on Ctrl-C.
  virtual std::vector<std::vector<float>> logits(std::span<const EncoderInput> inputs) = 0;
};

class Embedder : public Encoder {
 public:
  // One row a text, pooled and normalised as the model's modules.json says. Throws Stopped on Ctrl-C.
  virtual std::vector<std::vector<float>> embed(std::span<const std::string> texts) = 0;
};

// PromptTokens resolves the commit and reads the configuration, and no more. Throws ModelUnavailable if the model
// cannot be downloaded, and InputError if it is of a kind that cannot be run.
std::unique_ptr<Classifier> open_classifier(const Context& context, const EncoderSpec& spec);
std::unique_ptr<Embedder> open_embedder(const Context& context, const EncoderSpec& spec);

}  // namespace evenhand
