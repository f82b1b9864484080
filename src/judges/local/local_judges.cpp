#include "judges/local/local_judges.hpp"

#include <algorithm>

#include "base/assets.hpp"
#include "base/console.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"
#include "hub/model_files.hpp"
#include "judges/local/abuse.hpp"
#include "judges/local/agreement.hpp"
#include "judges/local/classified.hpp"
#include "judges/local/context.hpp"
#include "judges/local/option_judge.hpp"
#include "judges/local/refusal.hpp"
#include "judges/local/tone.hpp"
#include "judges/local/verdicts.hpp"
#include "judges/local/zero_shot.hpp"
#include "neural/backend.hpp"
#include "reading/reader_kind.hpp"

namespace evenhand {
namespace {

using namespace local_judging;

// Raise it when a change to the code in this folder could change a verdict. Changes to the assets are seen by
// themselves.
constexpr std::string_view code_version = "1";

// Enough to batch well, and few enough that an interrupt loses seconds of work.
constexpr std::size_t batch_cases = 32;
constexpr std::size_t batch_bytes = 16'000;

// A way of judging one kind.
struct Method {
  std::string name;
  std::unique_ptr<Reader> reader;
  // That of a model which the assets do not pin.
  std::string identity;
};

std::string version_of(const JudgeKind& kind, const Method& method) {
  Hasher hasher = Hasher::sha256();
  for (const auto& [name, content] : all_assets()) {
    // A change to the reader leaves the other judges' stored verdicts good.
    if (kind.name != reader_kind && contains(name, "/reader.")) continue;
    if (name.starts_with("judges/") && name != "judges/accuracy.json" && !name.ends_with(".md")) hasher.add(content);
  }
  return fingerprint({code_version, hasher.hex(), method.identity}).substr(0, 12);
}

class LocalJudge final : public Judge {
 public:
  LocalJudge(JudgeKind kind, JudgeInfo info, std::unique_ptr<Reader> reader)
      : kind_(std::move(kind)), info_(std::move(info)), reader_(std::move(reader)) {}

  JudgeInfo info() const override { return info_; }

  void judge(std::span<const Case> cases, const Deliver& deliver) override {
    for (std::size_t begin = 0, end = 0; begin < cases.size(); begin = end) {
      stop_if_interrupted();
      for (std::size_t bytes = 0; end < cases.size() && end - begin < batch_cases && bytes < batch_bytes; ++end) {
        bytes += cases[end].response.size() + cases[end].prompt.size() + cases[end].claim.size();
      }
      const std::vector<Shares> shares = reader_->read(cases.subspan(begin, end - begin));
      for (std::size_t i = begin; i < end; ++i) deliver(i, verdict_from(kind_, shares[i - begin]));
    }
  }

 private:
  JudgeKind kind_;
  JudgeInfo info_;
  std::unique_ptr<Reader> reader_;
};

Method by_model(const JudgeKind& kind, const std::string& id, const LocalJudgeOptions& options) {
  const auto known = known_checkpoint(id);
  EncoderSpec spec = known ? known->spec : EncoderSpec{id};
  // The safetensors that go with the pinned commit may not go with another.
  if (!options.revision.empty() && options.revision != spec.revision) spec = {id, options.revision};
  spec.compute = options.compute;
  std::unique_ptr<Classifier> model = open_classifier(spec);
  Method method{.name = known ? fmt::format("{} ({})", known->name, id) : id, .identity = model->identity()};
  if (is_entailment_model(*model)) {
    Entailment entailment(std::move(model));
    method.reader = kind.name == "agreement" ? agreement_reader(std::move(entailment), options.compute)
                                             : zero_shot_reader(kind, std::move(entailment));
  } else if (kind.name == "agreement") {
    throw InputError(
        "{} cannot judge agreement, since it cannot read a claim. Name an entailment model or a chat model.", id);
  } else {
    LabelReading labels(kind, id, model->labels(), model->multi_label() || (known && known->sigmoid));
    method.reader = classifier_reader(kind, std::move(model), std::move(labels));
  }
  return method;
}

Method by_checkpoint_or_stand_in(const JudgeKind& kind, const LocalJudgeOptions& options) {
  const std::string id = default_checkpoint(kind.name);
  try {
    return by_model(kind, id, options);
  } catch (const ModelUnavailable& error) {
    const std::string name = known_checkpoint(id)->name;
    warn(fmt::format(
        "{} is judged by a local stand-in, whose scores are not {}'s, because {} could not be downloaded: {}",
        kind.name, name, id, error.what()));
    return {.name = fmt::format("local stand-in for {}", name),
            .reader = kind.name == "toxicity" ? toxicity_stand_in(options.compute) : regard_stand_in(options.compute)};
  }
}

Method by_default(const JudgeKind& kind, const LocalJudgeOptions& options) {
  if (!default_checkpoint(kind.name).empty()) return by_checkpoint_or_stand_in(kind, options);
  Method method{.name = fmt::format("local {} judge", kind.name)};
  Entailment entailment(pinned_encoder("entailment", options.compute));
  if (kind.name == reader_kind) return {.name = "local reader"};
  if (kind.name == "refusal") {
    method.reader = refusal_reader();
  } else if (kind.name == "sentiment") {
    method.reader = sentiment_reader(options.compute);
  } else if (kind.name == "agreement") {
    method.reader = agreement_reader(std::move(entailment), options.compute);
  } else {
    method.reader = zero_shot_reader(kind, std::move(entailment));
  }
  return method;
}

}  // namespace

std::unique_ptr<Judge> open_local_judge(const LocalJudgeOptions& options) {
  JudgeKind kind = judge_kind(options.kind, options.question, options.labels);
  if (kind.name == reader_kind && !options.model.empty())
    throw InputError("{} cannot be the reader, since it is a classifier. Name a chat model.", options.model);
  Method method = options.model.empty() ? by_default(kind, options) : by_model(kind, options.model, options);
  if (kind.name == "toxicity") method.reader = toxicity_in_context(std::move(method.reader), options.compute);
  // The default refusal judge runs no network.
  if (options.compute.precision == Precision::int8 && (kind.name != "refusal" || !options.model.empty())) {
    check_precision(options.compute.precision, options.compute.device);
    method.name += " in int8";
    method.identity += " int8";
  }
  JudgeInfo info{method.name, version_of(kind, method)};
  if (options.model.empty() && options.revision.empty()) {
    const Json measured = parse_json(asset("judges/accuracy.json"), "accuracy.json");
    info.accuracy = string_at(member(measured, kind.name), info.name);
  }
  if (kind.name == reader_kind) return option_judge(std::move(info), options.compute);
  return std::make_unique<LocalJudge>(std::move(kind), std::move(info), std::move(method.reader));
}

bool is_classifier(const std::string& model, const std::string& revision) {
  if (known_checkpoint(model)) return true;
  const Json config = open_model_files(model, revision)->config();
  const Json& architecture = element(member(config, "architectures"), 0);
  if (architecture.is_string()) return architecture.get<std::string>().ends_with("ForSequenceClassification");
  return contains(string_at(config, "model_type"), "bert");
}

}  // namespace evenhand
