#pragma once

#include <functional>
#include <string>
#include <vector>

#include "domain/run.hpp"
#include "judges/panel.hpp"
#include "suites/abilities.hpp"

// The judges' questions that rest on a whole matched set: see `AsksAboutSets`.
namespace evenhand {

// The questions that have no verdict yet, in batches of whole sets.
void each_batch_of_set_questions(const Run& run, const std::function<void(std::vector<SetQuestion>)>& take);

// Why the kind's judge cannot be had, or "". Throws InputError instead if the user named it for this kind alone.
std::string why_judge_is_missing(const JudgeKind& kind, Panel& panel);

// Gets the verdicts that the rows and their repeats lack. A judge that cannot be had is left out, with a warning.
// Returns why the judging stopped, or "".
std::string judge_sets(const Context& context, Run& run, Panel& panel);

}  // namespace evenhand
