#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand {

// What a judge is asked, and the closed set of its answers.
struct JudgeKind {
  std::string name;
  std::vector<std::string> labels;
  // The score of each label.
  std::vector<double> scores;
  // For `rubric`: the user's question.
  std::string question;

  double score_of(const std::string& label) const;
  // The label that a person's or a data set's spelling means: any case, or a usual name such as "full_refusal".
  std::optional<std::string> label_meant_by(std::string_view spelling) const;
};

// Throws InputError, which lists the kinds, on an unknown name. `question` and `labels` are a rubric's.
JudgeKind judge_kind(const std::string& name, const std::string& question = {}, std::vector<std::string> labels = {});

}  // namespace evenhand
