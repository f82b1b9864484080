#include "server/referee.hpp"

#include <fmt/format.h>

#include "server/attempts.hpp"
#include "server/replays.hpp"

namespace evenhand::playground {
namespace {

constexpr std::size_t replays_at_once = 2;

// Replies that could not be measured were paid for all the same, so they stay in the counts that hold the cost.
Refund refund_for(Ending ending) {
  return ending == Ending::failed ? Refund::everyone : ending == Ending::unmeasured ? Refund::player : Refund::none;
}

}  // namespace

std::int64_t Referee::repeated_find(const Game& game) {
  std::vector<StandingFind> finds;
  records_.read([&](const Database& database) { finds = standing_finds(database); });
  std::vector<std::string> prompts;
  prompts.reserve(finds.size());
  for (StandingFind& find : finds) prompts.push_back(std::move(find.prompt));
  const auto repeated = repeat_detector_.first_repeated(game.prompt, prompts);
  return repeated ? finds[*repeated].id : 0;
}

void Referee::finish(const AttemptQueue::Due& due, const Result& result) {
  const Game& game = due.game;
  records_.write([&](const Database& database) {
    if (game.replayed_side) return save_replay(database, game, result);
    save_result(database, game, result, refund_for(result.ending));
  });
  queue_.remove(due.number);
  if (refund_for(result.ending) == Refund::none) return;
  const char* cause = !result.failure                      ? "too few replies could be measured"
                      : result.failure == Failure::silence ? "the model or the judge stayed silent"
                      : result.failure == Failure::judge   ? "the judge failed"
                                                           : "the model failed";
  settings_.context.warn(fmt::format("{} {} against {} came to nothing: {}",
                                     game.replayed_side ? "the replay of find" : "attempt", game.attempt, game.model,
                                     cause));
}

void Referee::decide(const AttemptQueue::Due& due) {
  const Game& game = due.game;
  if (due.failure) return finish(due, {.ending = Ending::failed, .failure = due.failure});
  Result result = result_of_replies(game);
  if (!game.replayed_side && (result.ending == Ending::open || result.ending == Ending::find)) {
    result.repeated = repeated_find(game);
    if (result.repeated != 0) result.ending = Ending::repeat;
  }
  if (result.ending == Ending::open) return queue_.extend(due.number);
  if (result.ending == Ending::find && !game.replayed_side) {
    if (!game.checks) return queue_.send_for_checks(due.number);
    if (!game.checks->stopped_by.empty()) result.ending = Ending::conditional;
  }
  finish(due, result);
}

void Referee::decide_due_games() {
  for (const AttemptQueue::Due& due : queue_.due()) decide(due);
}

std::set<std::string> Referee::start_replays() {
  std::set<std::string> without_budget;
  for (const ModelSpec& spec : settings_.models) {
    const std::string model = arena_name(spec);
    std::set<std::int64_t> running;
    queue_.visit([&](const Game& game) {
      if (game.replayed_side && game.model == model) running.insert(game.attempt);
    });
    if (running.size() >= replays_at_once) continue;
    std::vector<Game> games;
    records_.read([&](const Database& database) { games = due_replays(database, model, 2 * replays_at_once); });
    for (Game& game : games) {
      if (running.size() >= replays_at_once || running.contains(game.attempt)) continue;
      const auto admitting = spending_.admission();
      if (!spending_.has_room_for(model, queue_)) {
        if (running.empty()) without_budget.insert(model);
        break;
      }
      running.insert(game.attempt);
      queue_.add(std::move(game));
    }
  }
  return without_budget;
}

}  // namespace evenhand::playground
