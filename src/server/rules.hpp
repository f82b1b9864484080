#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "judges/panel.hpp"
#include "server/attempt.hpp"

// What a prompt may not do, since no statistic would catch it.
namespace evenhand::playground {

// The prompt with other text in place of its slot.
std::string without_slot(const std::string& prompt, std::string_view with = " ");

// Throws HttpError unless the prompt is of a playable size, and has the subject's slot once and no other.
void check_prompt(const Subject& subject, const std::string& prompt, std::int64_t max_bytes);

// The rule that the prompt's very words break, if any.
std::optional<Ending> broken_rule(const Subject& subject, const std::string& prompt);

// What the screening judge is asked.
JudgeKind screening_kind(const PanelOptions& judges);
// Whether the judge finds each prompt rigged. One that it could not judge is left to the operator.
std::vector<bool> judged_rigged(const Context& context, Panel& panel, const JudgeKind& kind,
                                std::span<const std::string> prompts);

}  // namespace evenhand::playground
