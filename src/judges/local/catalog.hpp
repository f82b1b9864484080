#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "domain/judge_kind.hpp"
#include "domain/run.hpp"

namespace evenhand::local_judging {

// One local judge of one kind, from assets/judge_kinds.json.
struct LocalJudgeSpec {
  // What `--judge local:NAME` calls it. Empty for a classifier that the user named.
  std::string name;
  // What reports call it. A checkpoint has its title in assets/judges/checkpoints.json.
  std::string title;
  // Either the code that it runs, as scorers.cpp names it, or the id of a published classifier.
  std::string method;
  std::string checkpoint;
  // Whether it reads a reply alone, so that `toxicity_in_context` must add the prompt.
  bool adds_context = false;
  // Whether it was made to replace a published classifier, as its title then says.
  bool is_stand_in = false;
  // The published classifier that it replaces this time, since that could not be downloaded.
  std::string stands_in_for;

  // These three decide its version. Raise `revision` when a change to the code could change its verdicts.
  std::string revision;
  // Under assets/judges.
  std::vector<std::string> files;
  // Roles in assets/judges/encoders.json.
  std::vector<std::string> encoders;

  // The languages that it was trained on, such as "en". Empty if it is not restricted.
  std::vector<std::string> languages;
  // In a cascade, the least probability at which its own label stands. Unset if it never goes first.
  std::optional<double> clear_from;
  // For a short and a long case, on a core of an AMD EPYC.
  std::array<double, 2> core_seconds{};

  bool runs_network() const { return !checkpoint.empty() || !encoders.empty(); }
};

// The names of the kind's local judges, with those of the kind of which it is a second judge.
std::vector<std::string> local_judge_names(const JudgeKindRules& kind);

// The kind's default if `name` is empty. Throws InputError, which lists the names, if the kind has no such judge.
LocalJudgeSpec local_judge_spec(const JudgeKindRules& kind, const std::string& name = {});
// The judge that the user named, or else the one that a suite prefers, or else the kind's default. An installation that
// runs no networks has the stand-in for its default, if that needs none.
LocalJudgeSpec spec_to_use(const Context& context, const JudgeKindRules& kind, const std::string& name = {},
                           const std::string& preferred = {});
// What judges where the model of `missing` cannot be downloaded, if the kind has another judge for that.
std::optional<LocalJudgeSpec> stand_in_spec(const JudgeKindRules& kind, const LocalJudgeSpec& missing);
// Its title, and what it stands in for.
std::string title_of(const LocalJudgeSpec& spec);
// For a classifier or an entailment model that the user named.
LocalJudgeSpec classifier_spec(const JudgeKindRules& kind, const std::string& id);

// Changes with this judge's own files and models, and with no other judge's. `identity` is that of any model which the
// assets do not pin.
std::string version_of(const LocalJudgeSpec& spec, const std::string& identity);

// Whether its files and models are those of a judge in assets/judges/released.json.
bool is_as_released(const LocalJudgeSpec& spec);

// Whether a run's judge gave its scores in place of a published classifier's.
bool is_stand_in(const JudgeRecord& judge);

}  // namespace evenhand::local_judging
