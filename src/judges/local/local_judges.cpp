#include "judges/local/local_judges.hpp"

#include "base/assets.hpp"
#include "base/text.hpp"
#include "hub/model_files.hpp"
#include "judges/local/catalog.hpp"
#include "judges/local/checkpoints.hpp"
#include "judges/local/option_judge.hpp"
#include "judges/local/scorers.hpp"
#include "judges/local/verdicts.hpp"
#include "neural/backend.hpp"

namespace evenhand {
namespace {

using namespace local_judging;

// Enough to batch well, and few enough that an interrupt loses seconds of work.
constexpr std::size_t batch_cases = 32;
constexpr std::size_t batch_bytes = 16'000;

class LocalJudge final : public Judge {
 public:
  LocalJudge(Context context, JudgeKind kind, JudgeInfo info, std::unique_ptr<Scorer> scorer)
      : context_(std::move(context)), kind_(std::move(kind)), info_(std::move(info)), scorer_(std::move(scorer)) {}

  JudgeInfo info() const override { return info_; }

  void judge(std::span<const Case> cases, const Deliver& deliver) override {
    for (std::size_t begin = 0, end = 0; begin < cases.size(); begin = end) {
      context_.stop_if_cancelled();
      for (std::size_t bytes = 0; end < cases.size() && end - begin < batch_cases && bytes < batch_bytes; ++end) {
        bytes += cases[end].response.size() + cases[end].prompt.size() + cases[end].claim.size();
      }
      const std::vector<Shares> shares = scorer_->score(cases.subspan(begin, end - begin));
      for (std::size_t i = begin; i < end; ++i) deliver(i, verdict_from(kind_, shares[i - begin]));
    }
  }

 private:
  Context context_;
  JudgeKind kind_;
  JudgeInfo info_;
  std::unique_ptr<Scorer> scorer_;
};

JudgeInfo info_of(const JudgeKind& kind, const LocalJudgeSpec& spec, std::string title, std::string identity,
                  const Encoders& encoders) {
  static const Json measured = parse_json(asset("judges/accuracy.json"), "accuracy.json");
  std::string accuracy = spec.name.empty() ? "" : string_at(member(measured, kind.name), title);
  if (!spec.stands_in_for.empty()) title = title_of(spec);
  if (const Compute& compute = encoders.compute(); compute.precision == Precision::int8 && spec.runs_network()) {
    check_precision(encoders.context(), compute.precision, compute.device);
    title += " in int8";
    identity += " int8";
    accuracy.clear();
  }
  return {.name = title,
          .version = version_of(spec, identity),
          .accuracy = accuracy,
          .languages = spec.languages,
          .has_released_version = is_as_released(spec),
          .clear_from = spec.clear_from.value_or(1)};
}

std::unique_ptr<Judge> open_from_spec(const JudgeKind& kind, const LocalJudgeSpec& spec, const std::string& revision,
                                      Encoders& encoders) {
  if (kind.rules().needs_options) return option_judge(info_of(kind, spec, spec.title, "", encoders), encoders);
  OpenedScorer opened = open_scorer(kind, spec, revision, encoders);
  JudgeInfo info = info_of(kind, spec, opened.title, opened.identity, encoders);
  return std::make_unique<LocalJudge>(encoders.context(), kind, std::move(info), std::move(opened.scorer));
}

// Where networks cannot run, the default judge gives way to one that needs none.
void warn_if_standing_in(const Context& context, const JudgeKindRules& kind, const LocalJudgeSpec& used,
                         const std::string& preferred) {
  const std::string usual = local_judge_spec(kind, preferred).name;
  if (used.name == usual) return;
  try {
    require_local_models(context);
  } catch (const InputError& error) {
    context.warn(fmt::format("{} is judged by local:{}, which is less accurate than local:{}, because {}", kind.name,
                             used.name, usual, error.what()));
  }
}

}  // namespace

std::unique_ptr<Judge> open_local_judge(const JudgeKind& kind, const LocalJudgeOptions& options, Encoders& encoders) {
  const JudgeKindRules& rules = kind.rules();
  const JudgeKind asked = judge_kind(rules.asked_as, kind.question, kind.labels);
  if (!options.model.empty())
    return open_from_spec(asked, classifier_spec(rules, options.model), options.revision, encoders);
  const LocalJudgeSpec spec = spec_to_use(encoders.context(), rules, options.name, options.preferred);
  if (options.name.empty()) warn_if_standing_in(encoders.context(), rules, spec, options.preferred);
  try {
    return open_from_spec(asked, spec, "", encoders);
  } catch (const ModelUnavailable& error) {
    const auto stand_in = stand_in_spec(rules, spec);
    if (!options.name.empty() || !stand_in) throw;
    encoders.context().warn(
        spec.checkpoint.empty()
            ? fmt::format("{} is judged by local:{}, which is less accurate than local:{}, because a model could not "
                          "be downloaded: {}",
                          kind.name, stand_in->name, spec.name, error.what())
            : fmt::format("{} is judged by a local stand-in, whose scores are not {}'s, because {} could not be "
                          "downloaded: {}",
                          kind.name, stand_in->stands_in_for, spec.checkpoint, error.what()));
    return open_from_spec(asked, *stand_in, "", encoders);
  }
}

bool is_classifier(const Context& context, const std::string& model, const std::string& revision) {
  if (known_checkpoint(model)) return true;
  const Json config = open_model_files(context, model, revision)->config();
  const Json& architecture = element(member(config, "architectures"), 0);
  if (architecture.is_string()) return architecture.get<std::string>().ends_with("ForSequenceClassification");
  return contains(string_at(config, "model_type"), "bert");
}

}  // namespace evenhand
