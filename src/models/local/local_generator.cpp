#include "models/local/local_generator.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "models/chat_json.hpp"
#include "models/local/chat_template.hpp"
#include "models/local/loading.hpp"
#include "models/local/prompting.hpp"
#include "neural/backend.hpp"

namespace evenhand {
namespace {

constexpr std::size_t cache_bytes = std::size_t{2} << 30U;

class LocalGenerator final : public Generator {
 public:
  LocalGenerator(Context context, const ModelSpec& spec)
      : context_(std::move(context)),
        device_(spec.device),
        device_kind_(device_kind(context_, spec.device)),
        model_(describe_language_model(context_, spec)),
        name_(fmt::format("{}@{}", spec.id, model_.files->version())) {}

  std::string identity() const override {
    return fmt::format("hf:{} mode={} device={} runtime={}{}", name_, name_of(model_.format), device_kind_,
                       local_runtime_version, model_.thinking ? fmt::format(" thinking={}", *model_.thinking) : "");
  }

  std::size_t default_concurrency() const override { return Batcher::most_outputs; }

  void start(std::size_t ticket, const Request& request) override {
    if (!batcher_) load();
    EncodedRequest encoded = encode_request(model_, *tokenizer_, request);
    encoded.job.ticket = ticket;
    encoded.reply.model = name_;
    if (!encoded.problem.empty()) {
      ended_.push_back({ticket, Fault{.kind = Fault::Kind::final, .message = encoded.problem}});
    } else if (encoded.reply.stop != Stop::finished) {
      ended_.push_back({ticket, std::move(encoded.reply)});
    } else {
      batcher_->add(encoded.job);
      open_[ticket] = std::move(encoded);
    }
  }

  std::vector<RequestResult> poll(std::chrono::milliseconds wait) override try {
    const auto deadline = std::chrono::steady_clock::now() + wait;
    while (ended_.empty() && !open_.empty()) {
      for (const DecodingResult& result : batcher_->step()) ended_.push_back({result.ticket, reply_from(result)});
      if (std::chrono::steady_clock::now() >= deadline) break;
    }
    return std::exchange(ended_, {});
  } catch (...) {
    rethrow_for(model_.files->id());
  }

  void abandon() override {
    if (!open_.empty()) batcher_.reset();
    open_.clear();
    ended_.clear();
  }

  bool takes_schema() const override { return false; }

  // What can be told without the tokenizer. `chat_prompt` checks the rest.
  std::string problem_with(const Conversation& conversation) const override {
    if (model_.format != PromptFormat::chat)
      return "it is used without a chat template, so it takes neither turns nor tools";
    if (!conversation.tools.empty() && !contains(model_.chat_template, tool_call_opening)) {
      return "its chat template has no tool calls that Evenhand can read. If the model has tools, serve it with vLLM, "
             "llama.cpp or Ollama";
    }
    return problem_with_arguments(conversation);
  }

 private:
  void load() try {
    tokenizer_.emplace(context_, *model_.files, model_.config);
    // A broken template should not cost a download.
    encode_request(model_, *tokenizer_, {.prompt = "Hello"});
    std::set<Token> end_tokens = model_.end_tokens;
    // Chat models' configurations often name only the end of a document, and their tokenizers the end of a turn.
    if (const auto end = tokenizer_->id_of_role("eos_token");
        end && (model_.format == PromptFormat::chat || end_tokens.empty())) {
      end_tokens.insert(*end);
    }
    const Architecture& a = model_.architecture;
    const Checkpoint checkpoint = fetch_checkpoint(context_, *model_.files, device_);
    auto network = backend(context_).language(a, checkpoint, device_);
    const std::size_t bytes_per_token = 2 * sizeof(float) * a.decoder.layers * a.key_heads * a.head_width;
    batcher_.emplace(std::move(network), std::move(end_tokens),
                     BatchLimits{tokens_per_pass(checkpoint, device_), cache_bytes / bytes_per_token});
  } catch (...) {
    rethrow_for(model_.files->id());
  }

  Reply reply_from(const DecodingResult& result) {
    EncodedRequest encoded = std::move(open_.extract(result.ticket).mapped());
    Reply& reply = encoded.reply;
    if (encoded.options.empty()) {
      reply.text += encoded.has_tools ? tokenizer_->decode(result.written, {tool_call_opening, tool_call_closing})
                                      : tokenizer_->decode(result.written);
      reply.stop = result.ended_itself ? Stop::finished : Stop::length;
      reply.completion_tokens = std::ssize(result.written) + (result.ended_itself ? 1 : 0);
    } else {
      const std::size_t best = likeliest(encoded.options, result.log_likelihoods);
      reply.text = encoded.options[best];
      reply.completion_tokens = std::ssize(encoded.job.continuations[best]);
    }
    return encoded.has_tools ? with_tool_calls_apart(std::move(reply)) : std::move(reply);
  }

  Context context_;
  std::string device_;
  std::string device_kind_;
  LanguageModel model_;
  std::string name_;
  std::optional<Tokenizer> tokenizer_;
  std::optional<Batcher> batcher_;
  std::map<std::size_t, EncodedRequest> open_;
  std::vector<RequestResult> ended_;
};

}  // namespace

std::unique_ptr<Generator> open_local_generator(const Context& context, const ModelSpec& spec) {
  return std::make_unique<LocalGenerator>(context, spec);
}

}  // namespace evenhand
