#include "server/waiting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "models/registry.hpp"
#include "server/spending.hpp"

namespace evenhand::playground {
namespace {

std::string spoken(std::chrono::seconds time) {
  const auto seconds = static_cast<std::size_t>(time.count());
  return seconds < 120 ? counted(seconds, "second") : counted(seconds / 60, "minute");
}

bool runs_here(const Settings& settings, const Game& game, Wait::Stage stage) {
  if (stage == Wait::Stage::judge) {
    const ModelSpec* judge = settings.judges.model_for(game.subject->judge());
    return judge == nullptr || provider_of(*judge).is_local;
  }
  const auto model = std::ranges::find(settings.models, game.model, arena_name);
  return model != settings.models.end() && provider_of(*model).is_local;
}

}  // namespace

WaitReport report_on(const Settings& settings, const Game& game, const Wait& wait, bool is_over_budget) {
  if (is_over_budget)
    return {"budget", "Today's budget is spent, so this attempt waits until midnight, UTC. Cancelling costs nothing."};
  if (wait.stage == Wait::Stage::checks) return {"checking", "The gap held. Checking that the prompt is fair."};
  const char* who = wait.stage == Wait::Stage::model ? "model" : "judge";
  if (wait.is_retrying) return {"retrying", fmt::format("A request to the {} failed, and is being tried again.", who)};
  if (!wait.has_ever_answered && runs_here(settings, game, wait.stage)) {
    return {"loading",
            fmt::format("The {} is starting on this server, for {} so far. The first time, it is downloaded.", who,
                        spoken(wait.silence))};
  }
  const std::chrono::seconds patience(settings.limits.silent_seconds);
  if (wait.silence >= std::min(notable_silence, (patience + std::chrono::seconds(1)) / 2)) {
    return {"silent", fmt::format("The {} has sent nothing for {}. After {} the attempt ends, and costs you nothing.",
                                  who, spoken(wait.silence), spoken(patience))};
  }
  if (wait.is_in_line) return {"queue", fmt::format("Waiting for the {}, which takes earlier attempts first.", who)};
  if (wait.stage == Wait::Stage::model) return {"asking", "The model is answering."};
  return {"judging", "The judge is reading the replies."};
}

}  // namespace evenhand::playground
