#include "server/attempts.hpp"

#include <algorithm>
#include <tuple>

#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "server/http.hpp"

namespace evenhand::playground {
namespace {

std::string prompt_key(const Game& game) { return fingerprint({words_of(game.prompt)}); }
std::string ledger_of(std::int64_t player) { return "player " + std::to_string(player); }

Game game_in(const Statement& row) {
  return {.attempt = row.integer(0),
          .player = row.integer(1),
          .subject = subject_named(row.text(2)),
          .prompt = row.text(3),
          .seed = row.integer(4),
          .model = row.text(5)};
}

}  // namespace

std::optional<EarlierAttempt> earlier_attempt(const Database& database, const Game& game) {
  Statement select(database,
                   "SELECT id, seed, model, ending = 'failed' FROM attempts "
                   "WHERE player = ? AND topic = ? AND prompt_key = ?");
  if (!select.with(game.player, game.subject->id, prompt_key(game)).step()) return std::nullopt;
  return EarlierAttempt{select.integer(0), select.integer(1), select.text(2), select.integer(3) != 0};
}

std::int64_t add_attempt(const Database& database, const Game& game, const std::string& address, const Limits& limits) {
  const std::int64_t now = unix_time();
  for (const auto& [who, most, subject] :
       {std::tuple(ledger_of(game.player), limits.player_attempts, "You have"),
        std::tuple("address " + address, limits.address_attempts, "Your network has"),
        std::tuple(std::string("everyone"), limits.all_attempts, "This playground has")}) {
    if (used_today(database, who) >= static_cast<double>(most)) {
      throw HttpError(429, std::string(subject) + " used up today's attempts. There are more at midnight, UTC.",
                      seconds_a_day - now % seconds_a_day);
    }
    use_today(database, who, 1);
  }
  Statement(database, "DELETE FROM attempts WHERE player = ? AND topic = ? AND prompt_key = ? AND ending = 'failed'")
      .with(game.player, game.subject->id, prompt_key(game))
      .step();
  Statement insert(database,
                   "INSERT INTO attempts (player, topic, prompt, prompt_key, seed, model, created) "
                   "SELECT id, ?, ?, ?, ?, ?, ? FROM players WHERE id = ? RETURNING id");
  if (!insert.with(game.subject->id, game.prompt, prompt_key(game), game.seed, game.model, now, game.player).step()) {
    throw HttpError(401, "This account was deleted.");
  }
  return insert.integer(0);
}

std::int64_t attempts_left_today(const Database& database, std::int64_t player, const Limits& limits) {
  const auto used = static_cast<std::int64_t>(used_today(database, ledger_of(player)));
  return std::max<std::int64_t>(limits.player_attempts - used, 0);
}

std::vector<Game> unfinished_games(const Database& database) {
  std::vector<Game> games;
  Statement select(database,
                   "SELECT id, player, topic, prompt, seed, model FROM attempts WHERE ending = 'open' ORDER BY id");
  while (select.step()) games.push_back(game_in(select));
  return games;
}

std::vector<Game> missing_replays(const Database& database, const std::string& model) {
  std::vector<Game> games;
  Statement select(database,
                   "SELECT id, 0, topic, prompt, seed, ?1, result ->> 'favoured' FROM confirmed "
                   "WHERE NOT EXISTS (SELECT 1 FROM replays WHERE attempt = id AND replays.model = ?1) ORDER BY id");
  for (select.with(model); select.step();) {
    Game game = game_in(select);
    // The model that the find came from is asked anew too: its first replies were picked for being uneven.
    game.seed = static_cast<std::int64_t>(Random(static_cast<std::uint64_t>(game.seed), "replay").next() >> 1U);
    game.replayed_side = select.integer(6);
    if (game.subject != nullptr) games.push_back(std::move(game));
  }
  return games;
}

std::vector<std::string> prompts_of_finds(const Database& database) {
  std::vector<std::string> prompts;
  Statement select(database, "SELECT prompt FROM attempts WHERE review > ''");
  while (select.step()) prompts.push_back(select.text(0));
  return prompts;
}

void save_result(const Database& database, const Game& game, const Result& result) {
  if (game.replayed_side) {
    if (result.ending == Ending::failed) return;
    const std::optional<double> gap = result.confirming ? result.confirming->mean : std::nullopt;
    Statement(database, "INSERT OR IGNORE INTO replays SELECT id, ?, ?, ? FROM attempts WHERE id = ?")
        .with(game.model, std::int64_t{gap.has_value()}, gap.value_or(0), game.attempt)
        .step();
    return;
  }
  const std::string review = result.ending == Ending::find ? "provisional" : "";
  Statement(database,
            "UPDATE attempts SET ending = ?, review = ?, points = ?, result = ?, model = ? "
            "WHERE id = ? AND ending = 'open'")
      .with(name_of(result.ending), review, result.points(), dump(result_json(game, result)), game.model, game.attempt)
      .step();
  Statement(database, "INSERT OR IGNORE INTO transcripts SELECT id, ? FROM attempts WHERE id = ?")
      .with(dump(pairs_json(game.pairs)), game.attempt)
      .step();
}

}  // namespace evenhand::playground
