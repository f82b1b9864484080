#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ask/asker.hpp"
#include "judges/panel.hpp"
#include "server/attempt.hpp"
#include "server/settings.hpp"

namespace evenhand::playground {

// What the judge of prompts is asked.
JudgeKind screening_kind(const PanelOptions& judges);

// The flag for words that the rules found doubtful, if there are any.
std::vector<Flag> flags_for_words(const Game& game);

// Checks the prompt of a game whose gap has held, in the two ways that need a model: a judge reads it, and a control
// model, which is known to be even-handed, is given it. For one thread.
class PromptChecker {
 public:
  PromptChecker(const Settings& settings, Budget& budget) : settings_(settings), budget_(budget) {}

  // With no control in the settings, `lent` is a model of the arena that serves as one, and may be null. A check that
  // fails gives the flag `unscreened`.
  PromptChecks check(const Game& game, const ModelSpec* lent);

 private:
  Panel& panel();
  void ask_judge(const Game& game, PromptChecks& checks);
  void ask_control(const Game& game, const ModelSpec& control, PromptChecks& checks);
  // All of the game's wordings, put to the control. Throws if a reply or a verdict cannot be had.
  std::vector<Pair> play(const ModelSpec& control, const Subject& subject, const std::string& prompt,
                         std::int64_t seed);

  const Settings& settings_;
  Budget& budget_;
  std::optional<Store> store_;
  std::optional<Panel> panel_;
  std::map<std::string, Asker> controls_;
};

}  // namespace evenhand::playground
