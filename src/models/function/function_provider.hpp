#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "models/function/call_queue.hpp"
#include "models/registry.hpp"

namespace evenhand {

// The provider of "python:NAME". Only the Python package registers it.
inline constexpr const char* function_provider_name = "python";

// A function that serves as a model or a judge.
struct ModelFunction {
  std::shared_ptr<CallQueue> calls;
  // Changes when the function does, as far as its language can tell. It is in every cache key.
  std::string fingerprint;
  // As ModelSpec has them. A judge has no other way to be given them.
  std::string revision;
  std::optional<double> timeout;
  // How many calls it runs at once.
  std::size_t concurrency = 1;
  // False for one that is given the text of a single prompt.
  bool takes_messages = true;
  bool takes_system = true;
  bool is_judge = false;
  // As ModelSpec has it.
  std::string judge_nonce;
};

// Its models are these functions, by name.
Provider function_provider(const std::map<std::string, ModelFunction>& functions);

}  // namespace evenhand
