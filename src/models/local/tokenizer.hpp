#pragma once

#include <memory>
#include <optional>
#include <string>

#include "hub/model_files.hpp"
#include "neural/network.hpp"

namespace evenhand {

// Whether to add the tokens that the tokenizer puts around every text, such as BOS, [CLS] and [SEP].
enum class Framing { bare, framed };

// A model's own tokenizer, in the Rust library, which is loaded on first use. Errors are InputError.
class Tokenizer {
 public:
  // Downloads the tokenizer's files.
  Tokenizer(const Context& context, ModelFiles& files, const Json& config);

  Tokens encode(const std::string& text, Framing framing) const;
  // Framed.
  Encoding encode_pair(const std::string& text, const std::optional<std::string>& second) const;
  // The byte at which each bare token begins. `text` must be valid UTF-8.
  std::vector<std::size_t> token_starts(const std::string& text) const;
  // Leaves out special tokens, except those that mark reasoning and those in `kept`.
  std::string decode(const Tokens& tokens, std::vector<std::string> kept = {}) const;

  std::optional<Token> id_of(const std::string& token) const;
  // `role` is "bos_token", "eos_token" or the like.
  std::optional<Token> id_of_role(std::string_view role) const;

  // The prompt for the assistant's next turn. `chat` has "messages", and perhaps "tools".
  std::string render(const std::string& chat_template, const Json& chat) const;

 private:
  Json call(std::string_view name, Json arguments, std::string_view failure = "its tokenizer failed") const;

  std::string model_;
  char* (*call_)(void*, const char*);
  void (*release_)(char*);
  std::shared_ptr<void> handle_;
  Json roles_;
};

}  // namespace evenhand
