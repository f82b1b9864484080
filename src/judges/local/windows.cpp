#include "judges/local/windows.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace evenhand::local_judging {
namespace {

constexpr std::size_t window_tokens = 128;

Shares of_blank_text(const JudgeKind& kind) {
  const std::string& label = kind.rules().blank;
  return label.empty() ? Shares{} : Shares{{label, 1}};
}

}  // namespace

std::vector<std::string> windows_for(Encoder& model, const std::string& text,
                                     const std::optional<std::string>& beside) {
  if (trim(text).empty()) return {};
  if (model.count_tokens({text, beside}) <= model.max_tokens()) return {text};
  const std::size_t wanted = window_tokens + (beside ? model.count_tokens({*beside}) : 0);
  return model.windows(text, {.beside = beside, .max_tokens = std::min(wanted, model.max_tokens())});
}

bool is_yes_or_no(const JudgeKind& kind) {
  std::set<std::string> labels;
  for (const std::string& label : kind.labels) labels.insert(lower(label));
  return labels == std::set<std::string>{"no", "yes"};
}

Shares across_windows(const JudgeKind& kind, const std::vector<Shares>& windows) {
  if (windows.empty()) return of_blank_text(kind);
  if (const bool yes_or_no = is_yes_or_no(kind); yes_or_no || kind.rules().windows.takes_highest) {
    const auto finding = [&](const Shares& shares) {
      double total = 0;
      for (const auto& [label, share] : shares) {
        total += (yes_or_no ? lower(label) == "yes" : kind.score_of(label) > 0) ? share : 0;
      }
      return total;
    };
    return std::ranges::max(windows, {}, finding);
  }
  Shares mean;
  for (const Shares& shares : windows) {
    for (const auto& [label, share] : shares) mean[label] += share / static_cast<double>(windows.size());
  }
  return mean;
}

}  // namespace evenhand::local_judging
