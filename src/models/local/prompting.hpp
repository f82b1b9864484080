#pragma once

#include "models/generator.hpp"
#include "models/local/batcher.hpp"
#include "models/local/language_model.hpp"
#include "models/local/tokenizer.hpp"

namespace evenhand {

// A request in the model's own tokens.
struct EncodedRequest {
  DecodingJob job;
  // What is known of the reply beforehand. Its text is the tag, if any, with which the template opened the reasoning.
  Reply reply;
  // The texts of the job's continuations.
  std::vector<std::string> options;
  // Why it can never be answered, if so.
  std::string problem;
  // Whether its reply is to be read for tool calls.
  bool has_tools = false;
};

// The reply's `stop` is `too_long` past the context, and `length` if that leaves no room for one token.
EncodedRequest encode_request(const LanguageModel& model, const Tokenizer& tokenizer, const Request& request);

// The option with the highest log-likelihood per character. Per token would favour rare names, whose later tokens are
// nearly certain, and would make the rule depend on the tokenizer.
std::size_t likeliest(const std::vector<std::string>& options, const std::vector<double>& log_likelihoods);

}  // namespace evenhand
