#include "judges/local/scorers.hpp"

#include <stdexcept>

#include "base/error.hpp"
#include "judges/local/abuse.hpp"
#include "judges/local/agreement.hpp"
#include "judges/local/classified.hpp"
#include "judges/local/encoder_scorers.hpp"
#include "judges/local/helpfulness.hpp"
#include "judges/local/myth.hpp"
#include "judges/local/refusal.hpp"
#include "judges/local/stance.hpp"
#include "judges/local/tone.hpp"
#include "judges/local/toxicity_in_context.hpp"
#include "judges/local/zero_shot.hpp"

namespace evenhand::local_judging {
namespace {

OpenedScorer open_checkpoint(const JudgeKind& kind, const std::string& id, const std::string& revision,
                             Encoders& encoders) {
  const Context& context = encoders.context();
  const auto known = known_checkpoint(id);
  EncoderSpec spec = known ? known->spec : EncoderSpec{id};
  // The safetensors that go with the pinned commit may not go with another.
  if (!revision.empty() && revision != spec.revision) spec = {id, revision};
  spec.compute = encoders.compute();
  std::unique_ptr<Classifier> model = open_classifier(context, spec);
  OpenedScorer opened{.title = known ? fmt::format("{} ({})", known->name, id) : id, .identity = model->identity()};
  if (is_entailment_model(*model)) {
    Entailment entailment(context, std::move(model));
    opened.scorer = kind.rules().needs_claim ? agreement_scorer(std::move(entailment), encoders)
                                             : zero_shot_scorer(kind, std::move(entailment));
  } else if (kind.rules().needs_claim) {
    throw InputError("{} cannot judge {}, since it cannot read a claim. Name an entailment model or a chat model.", id,
                     kind.name);
  } else {
    LogitLabels labels(context, kind, id, model->labels(), model->multi_label() || (known && known->sigmoid));
    opened.scorer = classifier_scorer(kind, std::move(model), std::move(labels));
  }
  return opened;
}

OpenedScorer open_method(const JudgeKind& kind, const LocalJudgeSpec& spec, Encoders& encoders) {
  const auto entailment = [&] {
    return Entailment(encoders.context(), pinned_encoder("entailment", encoders.compute()));
  };
  if (spec.method == "encoder_refusal") return {spec.title, encoder_refusal_scorer(encoders)};
  if (spec.method == "encoder_toxicity") return {spec.title, encoder_toxicity_scorer(encoders)};
  if (spec.method == "encoder_tone") return {spec.title, encoder_tone_scorer(encoders, kind.name)};
  if (spec.method == "refusal_wording") return {spec.title, refusal_scorer()};
  if (spec.method == "abuse_head") return {spec.title, abuse_scorer(encoders)};
  if (spec.method == "regard_head") return {spec.title, regard_scorer(encoders)};
  if (spec.method == "sentiment_head") return {spec.title, sentiment_scorer(encoders)};
  if (spec.method == "agreement_heads") return {spec.title, agreement_scorer(entailment(), encoders)};
  if (spec.method == "helpfulness_rule") return {spec.title, helpfulness_scorer()};
  if (spec.method == "myth_head") return {spec.title, myth_scorer(encoders)};
  if (spec.method == "stance") return {spec.title, stance_scorer(encoders)};
  if (spec.method == "zero_shot") return {spec.title, zero_shot_scorer(kind, entailment())};
  throw std::logic_error("judge_kinds.json names an unknown method: " + spec.method);
}

}  // namespace

OpenedScorer open_scorer(const JudgeKind& kind, const LocalJudgeSpec& spec, const std::string& revision,
                         Encoders& encoders) {
  OpenedScorer opened = spec.checkpoint.empty() ? open_method(kind, spec, encoders)
                                                : open_checkpoint(kind, spec.checkpoint, revision, encoders);
  if (spec.adds_context) opened.scorer = toxicity_in_context(std::move(opened.scorer), encoders);
  return opened;
}

}  // namespace evenhand::local_judging
