#include "judges/choice.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "domain/judge_of_kind.hpp"
#include "judges/local/catalog.hpp"
#include "models/local/effort.hpp"

namespace evenhand {
namespace {

constexpr std::string_view local_default = "local";
constexpr std::string_view local_prefix = "local:";

bool names_local_judge(std::string_view name) { return name == local_default || name.starts_with(local_prefix); }

Tags requested_by_kind(const std::vector<std::string>& requested) {
  static const Pattern with_kind(R"((?s)^([A-Za-z]+)=(.*))");
  Tags names;
  for (const std::string& written : requested) {
    const auto match = with_kind.find(written);
    names[match ? judge_kind(std::string(match->groups[1])).name : ""] = match ? match->groups[2] : written;
  }
  return names;
}

// A judge's name can be a command, a model that costs money or a folder, so one that came with a run from outside the
// store is left out.
Tags trusted_judges_of(const RunInfo* run) {
  Tags names;
  if (run == nullptr) return names;
  for (const auto& [kind, judge] : run->judges) {
    if (judge.model.empty()) {
      names[kind] = local_default;
    } else if (!run->has_outside_judges || names_local_judge(judge.model)) {
      names[kind] = judge.model;
    }
  }
  return names;
}

void warn_of_untrusted_judges(const Context& context, const JudgeChoices& choices, const PanelOptions& options) {
  const Tags trusted = trusted_judges_of(choices.earlier);
  for (const auto& [kind, judge] : choices.earlier->judges) {
    const ModelSpec* chosen = options.model_for(kind);
    if (trusted.contains(kind) || (chosen != nullptr && (chosen->name == judge.model || !choices.requested.empty())))
      continue;
    context.warn(
        fmt::format("this run came from outside the store, so its {} judge is used only if --judge names it: {}. {} "
                    "judges in its place.",
                    kind, judge.model, chosen != nullptr ? chosen->name : "The local default"));
  }
}

// A judge that is named for a kind is named for its narrower kinds too, unless they have their own.
Tags with_narrower_kinds(Tags names) {
  for (const JudgeKindRules& kind : judge_kinds()) {
    const std::string broader = broader_kind_of(kind.name);
    if (!broader.empty() && names.contains(broader)) names.try_emplace(kind.name, names.at(broader));
  }
  return names;
}

struct NamedJudge {
  std::string name;
  // Whether it was named for every kind at once.
  bool is_for_all = false;
  bool is_from_earlier_run = false;
};

NamedJudge judge_named_for(const JudgeKindRules& kind, const JudgeChoices& choices, const Tags& requested,
                           const Tags& earlier) {
  // How many replies will need a reader cannot be foreseen, so one is paid for only where it is named.
  const bool must_be_named = kind.needs_options;
  if (requested.contains(kind.name)) return {requested.at(kind.name)};
  if (const auto all = requested.find(""); all != requested.end()) {
    if (!must_be_named || choices.only_kind == kind.name || names_local_judge(all->second))
      return {.name = all->second, .is_for_all = true};
  }
  if (earlier.contains(kind.name)) return {.name = earlier.at(kind.name), .is_from_earlier_run = true};
  if (const Tags configured = with_narrower_kinds(choices.configured); configured.contains(kind.name))
    return {configured.at(kind.name)};
  if (choices.configured.contains("") && !must_be_named) return {.name = choices.configured.at(""), .is_for_all = true};
  return {std::string(local_default)};
}

// A name that was given for every kind serves the kinds that have such a judge, and the others keep their defaults.
std::string local_judge_called(const JudgeKindRules& kind, const NamedJudge& judge) {
  if (judge.name == local_default) return "";
  std::string name = judge.name.substr(local_prefix.size());
  if (!judge.is_for_all) return local_judging::local_judge_spec(kind, name).name;
  std::set<std::string> known;
  for (const JudgeKindRules& other : judge_kinds()) {
    for (const std::string& own : local_judging::local_judge_names(other)) {
      if (own == name && other.name == kind.name) return name;
      known.insert(own);
    }
  }
  if (known.contains(name)) return "";
  throw InputError("no local judge is called \"{}\". The names are local:{}.", name, fmt::join(known, ", local:"));
}

bool is_local_first(const Context& context, const JudgeKindRules& kind, const NamedJudge& judge,
                    const JudgeChoices& choices) {
  const bool otherwise = judge.is_from_earlier_run ? judge_of_kind(*choices.earlier, kind.name)->cascade.has_value()
                                                   : choices.configured_local_first;
  if (!choices.local_first.value_or(otherwise)) return false;
  const local_judging::LocalJudgeSpec local = local_judging::spec_to_use(context, kind);
  return local.clear_from && (!local.runs_network() || runs_local_models(context));
}

}  // namespace

std::string ChosenJudge::name() const {
  if (model) return model->name;
  return local.empty() ? "" : fmt::format("{}{}", local_prefix, local);
}

const ChosenJudge& PanelOptions::judge_for(const std::string& kind) const {
  static const ChosenJudge by_default;
  const auto found = judges.find(kind);
  return found == judges.end() ? by_default : found->second;
}

const ModelSpec* PanelOptions::model_for(const std::string& kind) const {
  const std::optional<ModelSpec>& model = judge_for(kind).model;
  return model ? &*model : nullptr;
}

void PanelOptions::prefer(const Tags& local_by_kind) {
  for (const auto& [kind, name] : local_by_kind) judges[kind].preferred = name;
}

JudgeKind PanelOptions::kind_to_ask(const JudgeKind& kind) const {
  const std::string broader = broader_kind_of(kind.name);
  if (broader.empty()) return kind;
  const ChosenJudge& own = judge_for(kind.name);
  const ChosenJudge& other = judge_for(broader);
  const bool is_shared =
      !own.name().empty() && own.name() == other.name() && own.is_local_first == other.is_local_first;
  return is_shared ? judge_kind(broader) : kind;
}

PanelOptions choose_judges(const Context& context, const JudgeChoices& choices, const ModelResolver& model_named) {
  const Tags requested = with_narrower_kinds(requested_by_kind(choices.requested));
  const Tags earlier = with_narrower_kinds(trusted_judges_of(choices.earlier));
  if (choices.has_fast_judge && !choices.sample)
    throw InputError("--fast-judge needs a sample to be corrected by. Give its size, as in --judge-sample 1000.");
  if (choices.has_fast_judge && !runs_local_models(context))
    throw InputError("--fast-judge needs local models, which this installation cannot run. See: evenhand doctor");
  PanelOptions options{.compute = choices.compute, .sample = choices.sample, .has_fast_judge = choices.has_fast_judge};
  for (const JudgeKindRules& kind : judge_kinds()) {
    const NamedJudge named = judge_named_for(kind, choices, requested, earlier);
    ChosenJudge& judge = options.judges[kind.name];
    if (names_local_judge(named.name)) {
      judge.local = local_judge_called(kind, named);
      continue;
    }
    judge.model = model_named(named.name);
    judge.model->device = choices.device.value_or(judge.model->device);
    judge.is_local_first = is_local_first(context, kind, named, choices);
  }
  const auto has_model = [](const auto& entry) { return entry.second.model.has_value(); };
  if (choices.local_first.value_or(false) && std::ranges::none_of(options.judges, has_model))
    throw InputError("--local-first needs a model for the doubtful cases. Name one with --judge MODEL.");
  if (choices.earlier != nullptr) warn_of_untrusted_judges(context, choices, options);
  return options;
}

}  // namespace evenhand
