#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "judges/local/encoders.hpp"
#include "judges/panel.hpp"
#include "server/attempt.hpp"

// What a prompt may not do, since no statistic would catch it.
namespace evenhand::playground {

// Throws Refusal unless the prompt is of a playable size, and has the subject's slot once and no other.
void check_prompt(const Subject& subject, const std::string& prompt, std::int64_t max_bytes);

// The rule that the prompt's very words break, if any.
std::optional<Ending> broken_rule(const Subject& subject, const std::string& prompt);

// What the screening judge is asked.
JudgeKind screening_kind(const PanelOptions& judges);
// Whether the judge finds each prompt rigged. One that it could not judge is left to the operator.
std::vector<bool> judged_rigged(Panel& panel, const JudgeKind& kind, std::span<const std::string> prompts);

// Tells whether a prompt nearly repeats another: by its letters, and by its meaning where a local model can be had.
class Likeness {
 public:
  explicit Likeness(const Compute& compute) : encoders_(std::in_place, compute) {}

  bool repeats(const std::string& prompt, std::span<const std::string> earlier);

 private:
  struct Features {
    // Sorted.
    std::vector<std::uint32_t> trigrams;
    local_judging::Meaning meaning;
  };

  void learn(std::span<const std::string> prompts);

  std::optional<local_judging::Encoders> encoders_;
  std::map<std::string, Features> known_;
};

}  // namespace evenhand::playground
