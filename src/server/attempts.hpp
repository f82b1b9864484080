#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/attempt.hpp"
#include "server/playground_store.hpp"
#include "server/settings.hpp"

// Players' games, as the records hold them.
namespace evenhand::playground {

struct EarlierAttempt {
  std::int64_t id = 0;
  std::int64_t seed = 0;
  std::string model;
  std::int64_t round = 0;
  bool is_unmeasured = false;
  // Whether it ended for a reason that may have passed: a fault, or a find or a rule that no longer stands.
  bool may_be_sent_again = false;
};

// The player's attempt with the same topic, words and kind of opponent.
std::optional<EarlierAttempt> earlier_attempt(const Database& database, const Game& game);
// Counts it against the day's limits, in place of any earlier one like it, and gives its id. Throws HttpError at a
// limit.
std::int64_t add_attempt(const Database& database, const Game& game, const std::string& address, const Limits& limits);
std::int64_t attempts_left_today(const Database& database, std::int64_t player, const Limits& limits);

// Oldest first. A game whose topic is gone has no subject.
std::vector<Game> unfinished_games(const Database& database);

struct StandingFind {
  std::int64_t id = 0;
  std::string prompt;
};

// The finds that a prompt may not repeat: those that are neither hidden nor a banned player's. Oldest first.
std::vector<StandingFind> standing_finds(const Database& database);
// The player's find on the practice model in this game's topic, or 0.
std::int64_t practice_find(const Database& database, const Game& game);

bool has_replies(const Game& game);

// Whose daily counts an attempt is given back to. One that has had replies goes back to its player's alone.
enum class Refund { none, player, everyone };

// Returns false, and does nothing, if the attempt has ended or been deleted meanwhile.
bool save_result(const Database& database, const Game& game, const Result& result, Refund refund = Refund::none);

}  // namespace evenhand::playground
