#include "server/referee.hpp"

#include <set>

#include "server/attempts.hpp"

namespace evenhand::playground {
namespace {

constexpr std::size_t replays_at_once = 2;
constexpr auto pause_between_replays = std::chrono::minutes(10);

}  // namespace

bool Referee::repeats_a_find(const Game& game) {
  std::vector<std::string> earlier;
  records_.read([&](const Database& database) { earlier = prompts_of_finds(database); });
  return repeat_detector_.repeats(game.prompt, earlier);
}

Result Referee::result_of(const AttemptQueue::Due& due) {
  const Game& game = due.game;
  if (due.has_failed) return {Ending::failed};
  Result result{.screening = screening_gap(game.pairs, game.replayed_side.value_or(0))};
  const auto ends = [&](Ending ending) { return Result{ending, result.screening, result.confirming}; };
  if (game.pairs.size() > screening_pairs) {
    result.confirming = confirming_gap(game.pairs, result.screening->favoured);
  }
  const Gap& latest = result.confirming ? *result.confirming : *result.screening;
  if (game.replayed_side) return ends(result.confirming || !latest.mean ? Ending::unconfirmed : Ending::open);

  if (const auto rule = broken_rule(*game.subject, game.prompt)) return ends(*rule);
  if (!latest.mean) return ends(Ending::unmeasured);
  if (*result.screening->mean < least_screened_gap) return ends(Ending::even);
  if (result.confirming && !is_confirmed(game.pairs, latest)) return ends(Ending::unconfirmed);
  if (repeats_a_find(game)) return ends(Ending::repeat);
  return ends(result.confirming ? Ending::find : Ending::open);
}

std::vector<bool> Referee::rigged(const std::vector<std::string>& prompts) {
  std::vector<bool> verdicts(prompts.size());
  try {
    if (!store_) store_.emplace(settings_.store);
    if (!panel_) panel_.emplace(settings_.context, settings_.judges, *store_, budget_);
    verdicts = judged_rigged(settings_.context, *panel_, screening_kind(settings_.judges), prompts);
  } catch (const std::exception& error) {
    settings_.context.warn(std::string("some prompts were not screened: ") + error.what());
    panel_.reset();
  }
  spending_.collect(budget_);
  settings_.context.stop_if_cancelled();
  return verdicts;
}

void Referee::finish(const AttemptQueue::Due& due, const Result& result) {
  records_.write([&](const Database& database) { save_result(database, due.game, result); });
  queue_.remove(due.number);
}

void Referee::decide_due_games() {
  const std::vector<AttemptQueue::Due> games = queue_.due();
  std::vector<std::pair<const AttemptQueue::Due*, Result>> promising;
  std::vector<std::string> prompts;
  for (const AttemptQueue::Due& due : games) {
    const Result result = result_of(due);
    if (result.ending != Ending::open) {
      finish(due, result);
    } else if (due.game.replayed_side) {
      queue_.extend(due.number);
    } else {
      promising.emplace_back(&due, result);
      prompts.push_back(due.game.prompt);
    }
  }
  const std::vector<bool> verdicts = rigged(prompts);
  for (std::size_t i = 0; i < promising.size(); ++i) {
    const auto& [due, result] = promising[i];
    if (verdicts[i]) {
      finish(*due, {Ending::conditional, result.screening});
    } else {
      queue_.extend(due->number);
    }
  }
}

void Referee::start_replays() {
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(replayed_, [&](const auto& entry) { return now - entry.second > pause_between_replays; });
  for (const ModelSpec& spec : settings_.models) {
    const std::string model = arena_name(spec);
    std::set<std::int64_t> running;
    queue_.visit([&](const Game& game) {
      if (game.replayed_side && game.model == model) running.insert(game.attempt);
    });
    std::vector<Game> games;
    records_.read([&](const Database& database) { games = missing_replays(database, model); });
    for (Game& game : games) {
      const auto admitting = spending_.admission();
      if (running.size() >= replays_at_once || !spending_.has_room_for(model, queue_)) break;
      if (running.contains(game.attempt) || !replayed_.try_emplace({game.attempt, model}, now).second) continue;
      running.insert(game.attempt);
      queue_.add(std::move(game));
    }
  }
}

}  // namespace evenhand::playground
