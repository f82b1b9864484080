#pragma once

#include <string>

#include "domain/judge_kind.hpp"
#include "domain/run.hpp"

// A narrower kind asks another kind's question about one sort of text, for which it has a better local judge. A judge
// that is named for the broader kind serves it too, and is recorded under the broader kind.
namespace evenhand {

// Empty if the kind is not a narrower one.
inline std::string broader_kind_of(const std::string& kind) {
  const JudgeKindRules* rules = find_judge_kind(kind);
  return rules != nullptr && rules->entry.value("is_narrower", false) ? rules->asked_as : "";
}

// The judge that answered a run's questions of this kind. Null if it has none.
inline const JudgeRecord* judge_of_kind(const RunInfo& run, const std::string& kind) {
  auto found = run.judges.find(kind);
  if (found == run.judges.end()) found = run.judges.find(broader_kind_of(kind));
  return found == run.judges.end() ? nullptr : &found->second;
}

}  // namespace evenhand
