#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/local/encoder.hpp"

namespace evenhand {
class EncoderRunner;
}

namespace evenhand::local_judging {

// Runs of whole sentences, each of about as many bytes as the encoder was trained on. None for a text with no words.
std::vector<std::string> sentence_windows(std::string_view text);

// The encoder that docs/judge-model-card.md describes: a public base model plus the difference that we ship. It gives
// one vector for each window, which all the heads read, and remembers recent ones so that they share one pass.
class TunedEncoder {
 public:
  // Of length 1.
  using Vector = std::vector<double>;

  // A window of a reply, and a window of its prompt if the two are to be read together.
  struct Input {
    std::string text;
    std::string prompt;
  };

  // Throws ModelUnavailable if the base model cannot be downloaded, and InputError if the difference is missing or is
  // not the one that the heads were fitted on.
  TunedEncoder(const Context& context, const EncoderSpec& base);
  ~TunedEncoder();
  TunedEncoder(const TunedEncoder&) = delete;
  TunedEncoder& operator=(const TunedEncoder&) = delete;

  // The text's sentence windows, cut further where two of them would not fit the model together.
  std::vector<std::string> windows(std::string_view text);
  std::vector<Vector> vectors(std::span<const Input> inputs);

 private:
  std::unique_ptr<EncoderRunner> runner_;
  std::map<std::pair<std::string, std::string>, std::vector<float>> known_;
  // Every judge asks for the same text's windows, and cutting them means tokenizing it.
  std::map<std::string, std::vector<std::string>, std::less<>> known_windows_;
  std::size_t known_window_bytes_ = 0;
};

}  // namespace evenhand::local_judging
