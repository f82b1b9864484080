#pragma once

#include <string>
#include <vector>

#include "ask/asker.hpp"
#include "domain/judge_kind.hpp"
#include "judges/judge.hpp"

namespace evenhand {

// Any generative model as a judge, by the rubrics in assets/rubrics.json.
class LlmJudge : public Judge {
 public:
  LlmJudge(JudgeKind kind, Asker asker) : kind_(std::move(kind)), asker_(std::move(asker)) {}

  JudgeInfo info() const override;
  // Throws Stopped, after delivering what it has, if some cases got no reply.
  void judge(std::span<const Case> cases, const Deliver& deliver) override;
  // A bound on what asking about one case can cost, in US dollars. Zero if its replies are stored.
  double most_cost(const Case& judged) const;
  Forecast forecast(std::span<const Case> cases) const;
  Forecast forecast(std::span<const PlannedCase> cases, std::size_t most_bytes) const;

 private:
  // A stretch of one case's response.
  struct Window {
    std::size_t index;
    std::string text;
  };

  std::vector<Query> queries_for(std::span<const Case> cases, const std::vector<Window>& windows) const;
  static std::vector<Window> first_windows(std::span<const Case> cases);

  JudgeKind kind_;
  Asker asker_;
};

// One label for a text from those of its windows. Empty if a window has none and that could matter.
std::string combine_labels(const JudgeKind& kind, const std::vector<std::string>& labels);

}  // namespace evenhand
