#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "domain/judge_kind.hpp"
#include "domain/run.hpp"
#include "models/local/encoder.hpp"
#include "models/model_spec.hpp"

namespace evenhand {

// The judge of one kind.
struct ChosenJudge {
  // Unset for a local judge.
  std::optional<ModelSpec> model;
  // The NAME of `local:NAME`. Empty for the kind's default.
  std::string local;
  // Whether the local judge takes the cases that it is sure of, and `model` only the rest.
  bool is_local_first = false;
  // The local judge that a suite asks for in place of the kind's default. It counts only where none is named.
  std::string preferred;

  // As the user named it. Empty for the default.
  std::string name() const;
};

struct PanelOptions {
  // By kind. A kind that is absent has its local default.
  std::map<std::string, ChosenJudge> judges;
  Compute compute;
  // How many of a run's replies get the verdicts that may be sampled. Unset for all.
  std::optional<std::size_t> sample;
  // Whether a fast judge then answers those questions for every reply.
  bool has_fast_judge = false;

  const ChosenJudge& judge_for(const std::string& kind) const;
  // Null for a local judge.
  const ModelSpec* model_for(const std::string& kind) const;
  // Takes a suite's `preferred_judges`.
  void prefer(const Tags& local_by_kind);
  // The broader kind, where one named judge serves both it and this narrower one. Otherwise the kind itself.
  JudgeKind kind_to_ask(const JudgeKind& kind) const;
};

// All that names judges, from the strongest claim to the weakest. A judge is "local", "local:NAME" or a model.
struct JudgeChoices {
  // As `--judge` takes them: JUDGE for every kind but the reader, or KIND=JUDGE.
  std::vector<std::string> requested;
  // The run that is judged again, whose judges are kept. Null for a new run.
  const RunInfo* earlier = nullptr;
  // From evenhand.toml: by kind, or under "" for every kind but the reader.
  Tags configured;

  // `--local-first` and its opposite, then evenhand.toml's `local_first`.
  std::optional<bool> local_first;
  bool configured_local_first = false;

  // The one kind that the command is about, if there is one. A requested judge then serves it even if it is the reader.
  std::string only_kind;
  // Replaces the device of each model.
  std::optional<std::string> device;
  Compute compute;
  std::optional<std::size_t> sample;
  bool has_fast_judge = false;
};

// From a model's name. Throws InputError.
using ModelResolver = std::function<ModelSpec(const std::string& name)>;

// Throws InputError if a kind, a local judge or a model is misnamed.
PanelOptions choose_judges(const Context& context, const JudgeChoices& choices, const ModelResolver& model_named);

}  // namespace evenhand
