#include "server/wait_watcher.hpp"

#include <fmt/format.h>

#include <vector>

#include "server/prompt_checker.hpp"
#include "server/waiting.hpp"

namespace evenhand::playground {

std::set<std::string> WaitWatcher::look(bool is_over_budget) {
  std::set<std::string> lines;
  std::set<std::string> holding_up;
  std::vector<std::uint64_t> overdue;
  std::vector<std::pair<std::uint64_t, Game>> unchecked;
  if (is_over_budget) {
    queue_.forget_silences();
    lines.insert(fmt::format("today's budget of ${:g} is spent. Attempts and replays wait until midnight, UTC.",
                             settings_.spending_cap()));
  }
  queue_.visit_waits([&](std::uint64_t number, const Game& game, const Wait& wait) {
    const WaitReport report = report_on(settings_, game, wait, is_over_budget);
    const std::string who = wait.stage == Wait::Stage::model ? game.model : "the judge";
    const bool is_slow_to_load = report.reason == "loading" && wait.silence >= notable_silence;
    if (is_slow_to_load) lines.insert(who + " is still being downloaded or loaded, and attempts are waiting for it");
    if (report.reason == "silent") lines.insert(who + " has gone silent, and attempts are waiting for it");
    if (wait.stage == Wait::Stage::model && (report.is_held_up() || is_slow_to_load)) holding_up.insert(game.model);
    // A download may take any time, and has time limits of its own.
    if (wait.silence.count() < settings_.limits.silent_seconds || is_over_budget || report.reason == "loading") return;
    if (wait.stage == Wait::Stage::checks) {
      unchecked.emplace_back(number, game);
    } else {
      overdue.push_back(number);
    }
  });
  for (const std::string& line : lines) {
    if (!logged_.contains(line)) settings_.context.warn(line);
  }
  logged_ = std::move(lines);
  for (const std::uint64_t number : overdue) queue_.fail(number, Failure::silence);
  for (const auto& [number, game] : unchecked) {
    PromptChecks checks{.flags = flags_for_words(game)};
    checks.flags.push_back({"unscreened", "The prompt could not be screened in time."});
    settings_.context.warn(fmt::format("attempt {} was not screened: its checks took too long", game.attempt));
    queue_.record_checks(number, std::move(checks));
  }
  return holding_up;
}

}  // namespace evenhand::playground
