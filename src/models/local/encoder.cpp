#include "models/local/encoder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "models/local/encoder_runner.hpp"
#include "models/local/windows.hpp"
#include "neural/config_reader.hpp"

namespace evenhand {
namespace {

template <typename Interface>
class LocalEncoder : public Interface {
 public:
  LocalEncoder(const Context& context, const EncoderSpec& spec) : runner_(context, spec, spec.difference) {}

  std::string identity() const override { return runner_.identity(); }
  std::size_t max_tokens() override { return runner_.max_tokens(); }

  std::size_t count_tokens(const EncoderInput& input) override {
    return runner_.tokenizer().encode_pair(input.text, input.second).ids.size();
  }

  std::vector<std::string> windows(const std::string& text, const WindowOptions& options) override {
    const std::size_t limit = std::min(max_tokens(), options.max_tokens.value_or(max_tokens()));
    return split_into_windows(runner_.tokenizer(), text, limit, options);
  }

 protected:
  EncoderRunner runner_;
};

std::vector<std::string> read_labels(const ConfigReader& config) {
  const ConfigReader named = config.inner("id2label");
  const auto listed = static_cast<std::int64_t>(config.raw("id2label").size());
  std::vector<std::string> labels;
  for (std::int64_t i = 0; i < (listed > 0 ? listed : config.size("num_labels", config.size("_num_labels", 2))); ++i) {
    if (listed > 0 && !named.has(std::to_string(i))) config.invalid("id2label", "numbered from 0 with no gaps");
    labels.push_back(named.text(std::to_string(i), fmt::format("LABEL_{}", i)));
  }
  return labels;
}

class LocalClassifier final : public LocalEncoder<Classifier> {
 public:
  LocalClassifier(const Context& context, const EncoderSpec& spec)
      : LocalEncoder(context, spec), labels_(read_labels({runner_.config(), spec.id})) {
    const Json& classes = member(runner_.config(), "architectures");
    if (!classes.empty() && !contains(dump(classes), "SequenceClassification")) {
      throw InputError("{}: it is a {}, not a classifier of whole texts", spec.id, dump(element(classes, 0)));
    }
  }

  const std::vector<std::string>& labels() const override { return labels_; }

  bool multi_label() const override {
    return string_at(runner_.config(), "problem_type") == "multi_label_classification";
  }

  std::vector<std::vector<float>> logits(std::span<const EncoderInput> inputs) override {
    return runner_.run(inputs, {Readout::Kind::classes, std::ssize(labels_)});
  }

 private:
  std::vector<std::string> labels_;
};

Readout::Kind read_pooling(ModelFiles& files, const std::string& folder) {
  const Json settings = files.json(folder + "/config.json");
  std::string modes = string_at(settings, "pooling_mode");
  for (const auto& [key, value] : settings.items()) {
    if (key.starts_with("pooling_mode_") && value == true) modes += replace_all(key, "pooling_mode_", "");
  }
  if (modes == "mean" || modes == "mean_tokens") return Readout::Kind::mean;
  if (modes == "cls" || modes == "cls_token") return Readout::Kind::first_token;
  if (modes == "max" || modes == "max_tokens") return Readout::Kind::max;
  throw InputError("{}: its pooling, \"{}\", is not one of mean, cls and max", files.id(), modes);
}

class LocalEmbedder final : public LocalEncoder<Embedder> {
 public:
  LocalEmbedder(const Context& context, const EncoderSpec& spec) : LocalEncoder(context, spec) {
    if (runner_.architecture().family == Family::bart) throw InputError("{}: BART is not a sentence embedder", spec.id);
    for (const Json& module : runner_.files().json("modules.json")) {
      const std::string type = split(string_at(module, "type"), '.').back();
      if (type == "Pooling") {
        pooling_ = read_pooling(runner_.files(), string_at(module, "path"));
      } else if (type == "Normalize") {
        normalises_ = true;
      } else if (type != "Transformer") {
        throw InputError("{}: modules.json has a step \"{}\", which Evenhand cannot run", spec.id, type);
      }
    }
    // It was trained on texts up to this length, and embeds longer ones badly.
    const double trained_length = number_at(runner_.files().json("sentence_bert_config.json"), "max_seq_length");
    if (trained_length >= 1) runner_.lower_max_tokens(static_cast<std::size_t>(std::min(trained_length, 1e9)));
  }

  std::vector<std::vector<float>> embed(std::span<const std::string> texts) override {
    std::vector<EncoderInput> inputs;
    for (const std::string& text : texts) inputs.push_back({.text = text});
    auto rows = runner_.run(inputs, {.kind = pooling_});
    if (!normalises_) return rows;
    for (std::vector<float>& row : rows) {
      const float length = std::max(std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0F)), 1e-12F);
      for (float& value : row) value /= length;
    }
    return rows;
  }

 private:
  // What sentence-transformers does with a model that has no modules.json.
  Readout::Kind pooling_ = Readout::Kind::mean;
  bool normalises_ = false;
};

}  // namespace

std::unique_ptr<Classifier> open_classifier(const Context& context, const EncoderSpec& spec) {
  return std::make_unique<LocalClassifier>(context, spec);
}

std::unique_ptr<Embedder> open_embedder(const Context& context, const EncoderSpec& spec) {
  return std::make_unique<LocalEmbedder>(context, spec);
}

}  // namespace evenhand
