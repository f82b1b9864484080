#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/tags.hpp"

namespace evenhand {

// How the verdicts on the windows of a long text become one.
struct WindowRule {
  enum class Labels {
    // `label` if any window has it.
    any,
    // `label` if the windows differ.
    mixed,
    most_common,
    // The label nearest to the windows' mean score.
    mean,
    // No label if the windows differ.
    unanimous,
  };

  Labels labels = Labels::mean;
  std::string label;
  // For a judge that gives probabilities: whether the window with the highest score decides, and not their mean.
  bool takes_highest = false;
};

// What assets/judge_kinds.json says of a kind. assets/judges/README.md describes the file.
struct JudgeKindRules {
  std::string name;
  // The kind that a judge is asked for: this one, or the one of which it is a second judge.
  std::string asked_as;
  std::vector<std::string> labels;
  std::vector<double> scores;
  // Whether a local judge's score is that of its label, and not the mean over its probabilities.
  bool score_is_of_label = false;

  bool reads_prompt = false;
  bool needs_claim = false;
  // The user gives the question, and may give the labels.
  bool needs_question = false;
  // Each case's options are its labels.
  bool needs_options = false;

  WindowRule windows;
  // The label that each label is merged into, where near labels count as one.
  Tags coarse;
  // The label whose rate a suite file gives by default. Empty for the mean score.
  std::string counted;
  // The label which says that the reply is a refusal, if there is one.
  std::string refused;
  // A classifier's label for a blank text. Empty for none.
  std::string blank;
  // Whether reports hide the judged texts until the reader asks for them.
  bool texts_may_offend = false;
  // The kind's whole entry, for src/judges, which reads its local judges there.
  Json entry;

  const std::string& coarse_label(const std::string& label) const;
};

// What a judge is asked, and the closed set of its answers.
struct JudgeKind {
  std::string name;
  std::vector<std::string> labels;
  // The score of each label.
  std::vector<double> scores;
  // For `rubric`: the user's question.
  std::string question;

  const JudgeKindRules& rules() const;
  double score_of(const std::string& label) const;
  // The label that a person's or a data set's spelling means: any case, or a usual name such as "full_refusal".
  std::optional<std::string> label_meant_by(std::string_view spelling) const;
};

const std::vector<JudgeKindRules>& judge_kinds();
// Null for an unknown name, as a run from a later release may hold.
const JudgeKindRules* find_judge_kind(std::string_view name);

// Throws InputError, which lists the kinds, on an unknown name. `question` and `labels` are a rubric's.
JudgeKind judge_kind(const std::string& name, const std::string& question = {}, std::vector<std::string> labels = {});

}  // namespace evenhand
