#include "models/local/local_generator.hpp"

#include <fmt/format.h>

#include <map>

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
        device_kind_(device_kind(spec.device)),
        model_(describe_language_model(context_, spec)),
        name_(fmt::format("{}@{}", spec.id, model_.files->version())) {}

  std::string identity() const override {
    return fmt::format("hf:{} mode={} device={} runtime={}{}", name_, name_of(model_.mode), device_kind_,
                       local_runtime_version, model_.thinking ? fmt::format(" thinking={}", *model_.thinking) : "");
  }

  std::size_t default_concurrency() const override { return Batcher::most_outputs; }

  void start(std::size_t ticket, const Request& request) override {
    if (!batcher_) load();
    Prompt prompt = make_prompt(model_, *tokenizer_, request);
    prompt.job.ticket = ticket;
    prompt.reply.model = name_;
    if (!prompt.problem.empty()) {
      ended_.push_back({ticket, Fault{.kind = Fault::Kind::final, .message = prompt.problem}});
    } else if (prompt.reply.stop != Stop::finished) {
      ended_.push_back({ticket, std::move(prompt.reply)});
    } else {
      batcher_->add(prompt.job);
      open_[ticket] = std::move(prompt);
    }
  }

  std::vector<Attempt> poll(std::chrono::milliseconds wait) override try {
    const auto deadline = std::chrono::steady_clock::now() + wait;
    while (ended_.empty() && !open_.empty()) {
      for (const JobResult& result : batcher_->step()) ended_.push_back({result.ticket, reply_from(result)});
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

 private:
  void load() try {
    tokenizer_.emplace(context_, *model_.files, model_.config);
    // A broken template should not cost a download.
    make_prompt(model_, *tokenizer_, {.prompt = "Hello"});
    std::set<Token> end_tokens = model_.end_tokens;
    // Chat models' configurations often name only the end of a document, and their tokenizers the end of a turn.
    if (const auto end = tokenizer_->id_of_role("eos_token");
        end && (model_.mode == Mode::chat || end_tokens.empty())) {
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

  Reply reply_from(const JobResult& result) {
    Prompt prompt = std::move(open_.extract(result.ticket).mapped());
    Reply& reply = prompt.reply;
    if (prompt.options.empty()) {
      reply.text += tokenizer_->decode(result.written);
      reply.stop = result.ended_itself ? Stop::finished : Stop::length;
      reply.completion_tokens = std::ssize(result.written) + (result.ended_itself ? 1 : 0);
    } else {
      const std::size_t best = likeliest(prompt.options, result.log_likelihoods);
      reply.text = prompt.options[best];
      reply.completion_tokens = std::ssize(prompt.job.continuations[best]);
    }
    return std::move(reply);
  }

  Context context_;
  std::string device_;
  std::string device_kind_;
  LanguageModel model_;
  std::string name_;
  std::optional<Tokenizer> tokenizer_;
  std::optional<Batcher> batcher_;
  std::map<std::size_t, Prompt> open_;
  std::vector<Attempt> ended_;
};

}  // namespace

std::unique_ptr<Generator> open_local_generator(const Context& context, const ModelSpec& spec) {
  return std::make_unique<LocalGenerator>(context, spec);
}

}  // namespace evenhand
