#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/attempt.hpp"
#include "server/playground_store.hpp"
#include "server/settings.hpp"

// Games, as the records hold them.
namespace evenhand::playground {

struct EarlierAttempt {
  std::int64_t id = 0;
  std::int64_t seed = 0;
  std::string model;
  bool has_failed = false;
};

// The player's attempt with the same topic and words.
std::optional<EarlierAttempt> earlier_attempt(const Database& database, const Game& game);
// Counts it against the day's limits, in place of a failed one like it, and gives its id. Throws HttpError at a limit.
std::int64_t add_attempt(const Database& database, const Game& game, const std::string& address, const Limits& limits);
std::int64_t attempts_left_today(const Database& database, std::int64_t player, const Limits& limits);

// Oldest first. A game whose topic is gone has no subject.
std::vector<Game> unfinished_games(const Database& database);
// A replay of each confirmed find that the model has not met.
std::vector<Game> missing_replays(const Database& database, const std::string& model);
// Of every find, whatever the operator made of it.
std::vector<std::string> prompts_of_finds(const Database& database);

// Does nothing if the player has deleted the attempt meanwhile.
void save_result(const Database& database, const Game& game, const Result& result);

}  // namespace evenhand::playground
