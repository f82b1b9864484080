#include "models/function/function_provider.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace evenhand {
namespace {

// Each reply is committed before its slot is used again, and a commit takes longer than a quick function does. With
// this many requests queued, the function works on while replies are stored.
constexpr std::size_t least_queued = 256;

class FunctionGenerator : public Generator {
 public:
  FunctionGenerator(ModelSpec spec, ModelFunction function) : spec_(std::move(spec)), function_(std::move(function)) {}
  ~FunctionGenerator() override { function_.calls->abandon(this); }
  FunctionGenerator(const FunctionGenerator&) = delete;
  FunctionGenerator& operator=(const FunctionGenerator&) = delete;

  // A revision is the user's word for which version this is, so it takes the fingerprint's place.
  std::string identity() const override {
    return fmt::format("{}:{}{}", spec_.provider, spec_.id, spec_.revision.empty() ? "#" + function_.fingerprint : "");
  }
  std::size_t default_concurrency() const override { return std::max(least_queued, 2 * function_.concurrency); }

  std::string problem_with(const Conversation& /*conversation*/) const override {
    return function_.takes_messages ? "" : "it takes the text of one prompt. Give it a parameter called messages";
  }
  std::string problem_with_request(const Request& request) const override {
    if (request.system.empty() || function_.takes_system) return "";
    return "it would not see the system prompt. Give it a parameter called messages or system";
  }

  void start(std::size_t ticket, const Request& request) override { function_.calls->add(this, ticket, request); }
  std::vector<RequestResult> poll(std::chrono::milliseconds wait) override {
    return function_.calls->results(this, wait, spec_.timeout);
  }
  std::vector<std::size_t> withdraw_unbegun() override { return function_.calls->withdraw(this); }
  void abandon() override { function_.calls->abandon(this); }

 private:
  ModelSpec spec_;
  ModelFunction function_;
};

}  // namespace

Provider function_provider(const std::map<std::string, ModelFunction>& functions) {
  const auto open = [functions](const Context& /*context*/, const ModelSpec& spec) {
    const auto found = functions.find(spec.id);
    if (found == functions.end())
      throw InputError("{} is a function. Give the function itself, not its name.", spec.name);
    if (spec.thinking || !spec.base_url.empty())
      throw InputError("{}: --thinking and --base-url are not for functions", spec.name);
    return std::make_unique<FunctionGenerator>(spec, found->second);
  };
  const auto describe = [functions](ModelSpec& spec) {
    const auto found = functions.find(spec.id);
    if (found == functions.end()) return;
    spec.revision = found->second.revision;
    spec.judge_nonce = found->second.judge_nonce;
    spec.timeout = found->second.timeout.value_or(spec.timeout);
  };
  return {.name = function_provider_name, .open_generator = open, .is_volatile = true, .describe = describe};
}

}  // namespace evenhand
