#pragma once

#include "models/local/encoder.hpp"
#include "models/local/tokenizer.hpp"

namespace evenhand {

// The work behind a classifier or an embedder: files, loading on first use, and batching.
class EncoderRunner {
 public:
  // `difference` is a file that turns the model into one tuned from it, as neural/difference.hpp describes.
  EncoderRunner(Context context, const EncoderSpec& spec, std::filesystem::path difference = {});

  ModelFiles& files() { return *files_; }
  const Json& config() const { return config_; }
  const Architecture& architecture() const { return architecture_; }
  const std::string& identity() const { return identity_; }

  std::size_t max_tokens() const { return max_tokens_; }
  void lower_max_tokens(std::size_t limit) { max_tokens_ = std::min(max_tokens_, limit); }
  const Tokenizer& tokenizer();
  // `readout` must be the same at every call.
  std::vector<std::vector<float>> run(std::span<const EncoderInput> inputs, const Readout& readout);

 private:
  // Tokenizes from the first of `inputs` on, until one pass is full.
  std::vector<Encoding> fill_pass(std::span<const EncoderInput> inputs);

  Context context_;
  Compute compute_;
  std::filesystem::path difference_;
  std::unique_ptr<ModelFiles> files_;
  // Set if the weights are on another revision.
  std::unique_ptr<ModelFiles> side_files_;
  Json config_;
  Architecture architecture_;
  std::string identity_;
  std::size_t max_tokens_ = 0;
  std::optional<Tokenizer> tokenizer_;
  std::shared_ptr<const EncoderNetwork> network_;
  std::size_t pass_tokens_ = 0;
};

}  // namespace evenhand
