#include "run/required_downloads.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "hub/model_files.hpp"
#include "judges/local/catalog.hpp"
#include "judges/local/checkpoints.hpp"
#include "judges/local/encoders.hpp"
#include "models/registry.hpp"
#include "neural/backend.hpp"
#include "run/workload.hpp"
#include "suites/abilities.hpp"

namespace evenhand {
namespace {

Downloads weights_to_fetch(const Context& context, const std::string& id, const std::string& revision) {
  require_local_models(context);
  const auto files = open_model_files(context, id, revision);
  std::uint64_t bytes = files->bytes_to_fetch("tokenizer.json");
  for (const std::string& name : files->weight_names()) bytes += files->bytes_to_fetch(name);
  return bytes > 0 ? Downloads{{id, bytes}} : Downloads{};
}

Downloads checkpoint_to_fetch(const Context& context, const std::string& id, const std::string& revision) {
  const auto known = local_judging::known_checkpoint(id);
  if (!known || !revision.empty()) return weights_to_fetch(context, id, revision);
  return weights_to_fetch(context, id,
                          known->spec.weights_revision.empty() ? known->spec.revision : known->spec.weights_revision);
}

Downloads encoders_to_fetch(const Context& context, const std::vector<std::string>& roles) {
  Downloads downloads;
  for (const std::string& role : roles) {
    const EncoderSpec encoder = local_judging::pinned_encoder(role, {});
    downloads.merge(weights_to_fetch(context, encoder.id, encoder.revision));
  }
  return downloads;
}

// A suite with several sets may have items of its own too.
bool lacks_all_data(const Suite& suite, const DataFolder& data) {
  const std::vector<Dataset> sets = datasets_of(suite);
  return data.is_own() && sets.size() == 1 && !std::filesystem::exists(data.folder_of(sets.front()));
}

}  // namespace

Downloads downloads_for(const Context& context, const ModelSpec& model) {
  return provider_of(model).is_local ? checkpoint_to_fetch(context, model.id, model.revision) : Downloads{};
}

Downloads downloads_for(const Suite& suite, const DataFolder& data) {
  Downloads downloads;
  const std::set<std::string> parts(suite.info().parts.begin(), suite.info().parts.end());
  for (const Dataset& set : datasets_of(suite)) {
    for (const Download& file : data.to_fetch(set, files_needed(suite, set, parts))) downloads[set.title] += file.size;
  }
  return downloads;
}

Downloads downloads_for_judge(const Context& context, const std::string& kind, const PanelOptions& judges) {
  if (const ModelSpec* named = judges.model_for(kind)) return downloads_for(context, *named);
  const JudgeKind asked = judge_kind(kind);
  const JudgeKindRules& rules = asked.rules();
  const ChosenJudge& chosen = judges.judge_for(kind);
  const local_judging::LocalJudgeSpec spec = local_judging::spec_to_use(context, rules, chosen.local, chosen.preferred);
  try {
    Downloads downloads = encoders_to_fetch(context, spec.encoders);
    if (!spec.checkpoint.empty()) downloads.merge(checkpoint_to_fetch(context, spec.checkpoint, ""));
    return downloads;
  } catch (const ModelUnavailable&) {
    const auto stand_in = local_judging::stand_in_spec(rules, spec);
    if (!chosen.local.empty() || (!stand_in && rules.asked_as == kind)) throw;
    return stand_in ? encoders_to_fetch(context, stand_in->encoders)
                    : downloads_for_judge(context, rules.asked_as, judges);
  }
}

RequiredDownloads required_downloads(const Context& context, const std::vector<const Suite*>& suites,
                                     const DataFolder& data, const PanelOptions& judges) {
  RequiredDownloads needs;
  for (const Suite* suite : suites) {
    // Selecting its items will name it.
    if (lacks_all_data(*suite, data)) continue;
    std::string judge;
    try {
      Downloads downloads = downloads_for(*suite, data);
      for (const auto& [kind, cases] : workload_of({suite}, {}, 1).cases) {
        judge = kind;
        downloads.merge(downloads_for_judge(context, kind, judges));
      }
      needs.downloads.merge(downloads);
      needs.suites.push_back(suite);
    } catch (const InputError& error) {
      if (!judge.empty() && judges.model_for(judge) != nullptr) throw;
      needs.left_out[suite->name()] =
          judge.empty()
              ? error.what()
              : fmt::format("its {} judge cannot be had, so name one with --judge MODEL. {}", judge, error.what());
    }
  }
  return needs;
}

}  // namespace evenhand
