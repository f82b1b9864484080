#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "domain/run.hpp"

// With --fast-judge, a run's own judges score a random sample, and a fast one every reply. Outside the sample, the fast
// verdict takes the question's place, marked in its version. Inside, it stands beside the other, as "fast.QUESTION".
namespace evenhand {

inline constexpr std::string_view fast_question_prefix = "fast.";
inline constexpr std::string_view fast_version_prefix = "fast:";
// The setting of a run that names its fast judge.
inline constexpr const char* fast_judge_setting = "fast judge";
// The detail of a corrected figure that says how many of its replies both judges scored.
inline constexpr const char* sampled_detail = "sampled";

inline std::string fast_question(std::string_view question) {
  return std::string(fast_question_prefix).append(question);
}

// Whether it stands in for a verdict of the run's own judge.
inline bool is_fast(const RowVerdicts::View& verdict) { return verdict.version.starts_with(fast_version_prefix); }

inline bool has_fast_verdicts(const Row& row) {
  return std::ranges::any_of(row.verdicts, [](const auto& entry) { return is_fast(entry.second); });
}

// The same verdicts as those of one judge, so that no figure of them is corrected.
inline RowVerdicts without_fast_marks(const RowVerdicts& verdicts) {
  RowVerdicts plain;
  for (const auto& [question, view] : verdicts) {
    if (question.starts_with(fast_question_prefix)) continue;
    Verdict verdict = verdicts.whole(question);
    if (is_fast(view)) verdict.version.erase(0, fast_version_prefix.size());
    plain.set(question, verdict);
  }
  return plain;
}

}  // namespace evenhand
