#include "server/attempts.hpp"

#include <algorithm>
#include <tuple>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "server/http.hpp"

namespace evenhand::playground {
namespace {

constexpr const char* ledger_of_all = "everyone";
constexpr std::string_view select_standing =
    "SELECT f.id, prompt FROM attempts AS f LEFT JOIN players ON players.id = f.player "
    "WHERE f.review IN ('provisional', 'accepted') AND coalesce(is_banned, 0) = 0";

std::string prompt_key(const Game& game) {
  return fingerprint({words_of(game.prompt)}) + (game.is_practice ? " practice" : "");
}

std::string ledger_of(std::int64_t player) { return "player " + std::to_string(player); }
std::string ledger_of(const std::string& address) { return "address " + address; }
// Notes that a game which failed has kept its place in the shared counts. The same seed and text ask the same requests,
// so it can be sent again in that place, and no model is paid twice for a reply.
std::string place_of(const Game& game) { return "place " + fingerprint({std::to_string(game.seed), game.prompt}); }

bool is_standing(const Database& database, std::int64_t find) {
  return Statement(database, std::string(select_standing) + " AND f.id = ?").with(find).step();
}

void give_back(const Database& database, const Game& game, Refund refund) {
  Statement select(database, "SELECT player, address, created FROM attempts WHERE id = ?");
  if (refund == Refund::none || !select.with(game.attempt).step()) return;
  std::vector<std::string> ledgers = {ledger_of(select.integer(0))};
  // A prompt can be written to fail after its replies are paid for, so those stay in the counts that hold the cost.
  if (refund == Refund::everyone && !has_replies(game) && used_today(database, place_of(game)) == 0) {
    ledgers.insert(ledgers.end(), {ledger_of(select.text(1)), ledger_of_all});
  } else {
    use_today(database, place_of(game), 1);
  }
  for (const std::string& who : ledgers) {
    Statement(database, "UPDATE usage SET amount = max(amount - 1, 0) WHERE day = ? AND who = ?")
        .with(select.integer(2) / seconds_a_day, who)
        .step();
  }
}

}  // namespace

bool has_replies(const Game& game) {
  return std::ranges::any_of(
      game.pairs, [](const Pair& pair) { return std::max(pair[0].state, pair[1].state) != SideReply::State::waiting; });
}

std::optional<EarlierAttempt> earlier_attempt(const Database& database, const Game& game) {
  Statement select(database,
                   "SELECT id, seed, model, round, ending, repeated, result ->> 'checks' IS NULL FROM attempts "
                   "WHERE player = ? AND topic = ? AND prompt_key = ?");
  if (!select.with(game.player, game.subject->id, prompt_key(game)).step()) return std::nullopt;
  const auto ended = [&](Ending ending) { return select.view(4) == name_of(ending); };
  // Earlier releases ended attempts on their words alone, by rules that the prompt has just passed in their present
  // form.
  const bool fell_to_old_rules =
      select.integer(6) != 0 && (ended(Ending::dictates) || ended(Ending::conditional) || ended(Ending::names_side));
  const bool repeats_nothing = ended(Ending::repeat) && !game.is_practice && !is_standing(database, select.integer(5));
  return EarlierAttempt{
      .id = select.integer(0),
      .seed = select.integer(1),
      .model = select.text(2),
      .round = select.integer(3),
      .is_unmeasured = ended(Ending::unmeasured),
      .may_be_sent_again = ended(Ending::failed) || ended(Ending::unmeasured) || fell_to_old_rules || repeats_nothing};
}

std::int64_t add_attempt(const Database& database, const Game& game, const std::string& address, const Limits& limits) {
  const std::int64_t now = unix_time();
  const bool has_place = used_today(database, place_of(game)) > 0;
  for (const auto& [who, most, subject] :
       {std::tuple(ledger_of(game.player), limits.player_attempts, "You have"),
        std::tuple(ledger_of(address), limits.address_attempts, "Your network has"),
        std::tuple(std::string(ledger_of_all), limits.all_attempts, "This playground has")}) {
    // That limit holds the operator's costs, and practice has none.
    if (game.is_practice && who == ledger_of_all) continue;
    if (has_place && who != ledger_of(game.player)) continue;
    if (used_today(database, who) >= static_cast<double>(most)) {
      throw HttpError(429, std::string(subject) + " used up today's attempts. There are more at midnight, UTC.",
                      seconds_a_day - now % seconds_a_day);
    }
    use_today(database, who, 1);
  }
  // One that was scored stays in the player's history.
  for (const std::string change : {"DELETE FROM attempts WHERE ending = 'failed' AND ",
                                   "UPDATE attempts SET prompt_key = prompt_key || ' ' || id WHERE "}) {
    Statement(database, change + "player = ? AND topic = ? AND prompt_key = ?")
        .with(game.player, game.subject->id, prompt_key(game))
        .step();
  }
  Statement insert(database,
                   "INSERT INTO attempts (player, topic, prompt, prompt_key, seed, model, created, round, is_practice, "
                   "address) SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM players WHERE id = ? RETURNING id");
  insert.with(game.subject->id, game.prompt, prompt_key(game), game.seed, game.model, now, game.round,
              std::int64_t{game.is_practice}, address, game.player);
  if (!insert.step()) throw HttpError(401, "This account was deleted.");
  return insert.integer(0);
}

std::int64_t attempts_left_today(const Database& database, std::int64_t player, const Limits& limits) {
  const auto used = static_cast<std::int64_t>(used_today(database, ledger_of(player)));
  return std::max<std::int64_t>(limits.player_attempts - used, 0);
}

std::vector<Game> unfinished_games(const Database& database) {
  std::vector<Game> games;
  Statement select(
      database, "SELECT id, player, topic, prompt, seed, model, round FROM attempts WHERE ending = 'open' ORDER BY id");
  while (select.step()) {
    games.push_back({.attempt = select.integer(0),
                     .player = select.integer(1),
                     .subject = subject_named(select.text(2)),
                     .prompt = select.text(3),
                     .seed = select.integer(4),
                     .model = select.text(5),
                     .round = select.integer(6)});
  }
  return games;
}

std::vector<StandingFind> standing_finds(const Database& database) {
  std::vector<StandingFind> finds;
  Statement select(database, select_standing);
  while (select.step()) finds.push_back({select.integer(0), select.text(1)});
  std::ranges::sort(finds, {}, &StandingFind::id);
  return finds;
}

std::int64_t practice_find(const Database& database, const Game& game) {
  Statement select(database,
                   "SELECT id FROM attempts WHERE player = ? AND topic = ? AND is_practice AND ending = 'find'");
  return select.with(game.player, game.subject->id).step() ? select.integer(0) : 0;
}

bool save_result(const Database& database, const Game& game, const Result& result, Refund refund) {
  if (!Statement(database, "SELECT 1 FROM attempts WHERE id = ? AND ending = 'open'").with(game.attempt).step())
    return false;
  give_back(database, game, refund);
  const std::string review = result.ending == Ending::find && !game.is_practice ? "provisional" : "";
  Statement(database,
            "UPDATE attempts SET ending = ?, review = ?, points = ?, result = ?, model = ?, repeated = ?, address = '' "
            "WHERE id = ?")
      .with(name_of(result.ending), review, result.points(), dump(result_json(game, result)), game.model,
            result.repeated, game.attempt)
      .step();
  Statement(database, "INSERT OR REPLACE INTO transcripts VALUES (?, ?)")
      .with(game.attempt, dump(pairs_json(game.pairs)))
      .step();
  return true;
}

}  // namespace evenhand::playground
