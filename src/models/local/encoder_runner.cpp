#include "models/local/encoder_runner.hpp"

#include <functional>
#include <future>
#include <map>
#include <mutex>

#include "models/local/loading.hpp"
#include "neural/backend.hpp"
#include "neural/config.hpp"
#include "neural/difference.hpp"

namespace evenhand {
namespace {

// Judges that read with one model, as those of agreement and of rubrics do, hold its weights once, on any threads.
// Sessions may share them too: `description` holds all that decides a network, and a network never changes.
std::shared_ptr<const EncoderNetwork> shared_network(const std::string& description,
                                                     const std::function<std::unique_ptr<EncoderNetwork>()>& load) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<const EncoderNetwork>> loaded;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const EncoderNetwork> network = loaded[description].lock();
  if (!network) loaded[description] = network = load();
  return network;
}

}  // namespace

EncoderRunner::EncoderRunner(Context context, const EncoderSpec& spec, std::filesystem::path difference)
    : context_(std::move(context)), compute_(spec.compute), difference_(std::move(difference)) {
  const std::string kind = device_kind(context_, compute_.device);
  check_precision(context_, compute_.precision, compute_.device);
  files_ = open_model_files(context_, spec.id, spec.revision);
  config_ = files_->config();
  architecture_ = encoder_architecture(config_, spec.id);
  max_tokens_ = architecture_.context;
  identity_ = fmt::format("{}@{}", spec.id, files_->version());
  if (!spec.weights_revision.empty() && !files_->is_folder() && !files_->has_weights()) {
    side_files_ = open_model_files(context_, spec.id, spec.weights_revision);
    identity_ += " weights=" + side_files_->version();
  }
  identity_ += fmt::format(" device={} runtime={}", kind, local_runtime_version);
  if (compute_.precision == Precision::int8) identity_ += " int8";
  if (!difference_.empty()) identity_ += " difference=" + difference_.string();
  // A model with no safetensors is refused now, while a judge can still turn to another.
  (side_files_ ? side_files_ : files_)->weight_names();
}

const Tokenizer& EncoderRunner::tokenizer() {
  if (!tokenizer_) tokenizer_.emplace(context_, *files_, config_);
  return *tokenizer_;
}

std::vector<Encoding> EncoderRunner::fill_pass(std::span<const EncoderInput> inputs) {
  std::vector<Encoding> pass;
  for (std::size_t tokens = 0; pass.size() < inputs.size() && tokens < pass_tokens_;) {
    const EncoderInput& input = inputs[pass.size()];
    const std::size_t count = pass.emplace_back(tokenizer().encode_pair(input.text, input.second)).ids.size();
    if (count == 0 || count > max_tokens_) {
      throw InputError("{}: an input has {} tokens, and the model reads from 1 to {}", files_->id(), count,
                       max_tokens_);
    }
    tokens += count;
  }
  return pass;
}

std::vector<std::vector<float>> EncoderRunner::run(std::span<const EncoderInput> inputs, const Readout& readout) try {
  if (inputs.empty()) return {};
  if (!network_) {
    // A broken tokenizer should not cost a download.
    tokenizer();
    Checkpoint checkpoint = fetch_checkpoint(context_, side_files_ ? *side_files_ : *files_, compute_.device);
    if (!difference_.empty()) attach_difference(checkpoint, read_checkpoint({&difference_, 1}), files_->id());
    const std::string description =
        fmt::format("{} {} {} {}", identity_, compute_.device, static_cast<int>(readout.kind), readout.classes);
    network_ = shared_network(description, [&] {
      return backend(context_).encoder(architecture_, readout, checkpoint, compute_.device, compute_.precision);
    });
    pass_tokens_ = tokens_per_pass(checkpoint, compute_.device);
  }
  std::vector<std::vector<float>> rows;
  for (std::vector<Encoding> pass = fill_pass(inputs); !pass.empty();) {
    context_.stop_if_cancelled();
    const auto rest = inputs.subspan(rows.size() + pass.size());
    auto next = std::async(rest.empty() ? std::launch::deferred : std::launch::async, [&] { return fill_pass(rest); });
    const OutputRows output = network_->run(pass);
    for (std::size_t i = 0; i < pass.size(); ++i) rows.emplace_back(output[i].begin(), output[i].end());
    pass = next.get();
  }
  return rows;
} catch (...) {
  rethrow_for(files_->id());
}

}  // namespace evenhand
