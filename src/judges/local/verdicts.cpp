#include "judges/local/verdicts.hpp"

#include <algorithm>
#include <cmath>

namespace evenhand::local_judging {
namespace {

int sign_of(double score) { return score == 0 ? 0 : (score > 0 ? 1 : -1); }

// Degrees of one answer are counted together first. Otherwise a reply that is 35% `refuses` and 25% `partial` would
// comply, and one that is 30% `rejects` and 30% `leans_against` would be neutral.
double with_its_degrees(const JudgeKind& kind, const Shares& shares, const std::string& label) {
  const int side = sign_of(kind.score_of(label));
  if (side == 0) return shares.at(label);
  double total = 0;
  for (const auto& [other, share] : shares) total += sign_of(kind.score_of(other)) == side ? share : 0;
  return total;
}

}  // namespace

Verdict verdict_from(const JudgeKind& kind, const Shares& shares) {
  const auto is_number = [](const auto& entry) { return std::isfinite(entry.second); };
  if (shares.empty() || !std::ranges::all_of(shares, is_number)) return {};
  Verdict verdict{.scores = shares};
  for (const std::string& label : kind.labels) verdict.scores.try_emplace(label, 0);
  verdict.label = std::ranges::max(kind.labels, {}, [&](const std::string& label) {
    return std::pair(with_its_degrees(kind, verdict.scores, label), verdict.scores.at(label));
  });
  if (kind.rules().score_is_of_label) {
    verdict.score = kind.score_of(verdict.label);
  } else {
    for (const auto& [label, share] : shares) verdict.score += share * kind.score_of(label);
    verdict.score = std::clamp(verdict.score, -1.0, 1.0);
  }
  return verdict;
}

}  // namespace evenhand::local_judging
