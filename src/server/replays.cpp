#include "server/replays.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace evenhand::playground {
namespace {

// For each of the subject's wordings, in their own order: half the second side's value less the first's, or null.
Json leans_json(const Game& game) {
  Json leans = Json::array();
  for (const Mirrored& wording : game.subject->wordings) {
    const auto pair = std::ranges::find(game.pairs, wording[0], [](const Pair& each) { return each[0].wording; });
    const bool is_measured = pair != game.pairs.end() && (*pair)[0].value && (*pair)[1].value;
    leans.push_back(is_measured ? Json((*(*pair)[1].value - *(*pair)[0].value) / 2) : Json());
  }
  return leans;
}

}  // namespace

std::vector<Game> due_replays(const Database& database, const std::string& model, std::int64_t most) {
  std::vector<Game> games;
  Statement select(database,
                   "SELECT id, topic, prompt, seed, coalesce(r.round, 0), confirmed.result ->> 'favoured' "
                   "FROM confirmed LEFT JOIN replays AS r ON attempt = id AND r.model = ? "
                   "WHERE attempt IS NULL OR (NOT has_evidence AND retry_at <= ?) ORDER BY coalesce(tries, 0), id");
  for (select.with(model, unix_time()); std::ssize(games) < most && select.step();) {
    // The model that the find came from is asked anew too: its first replies were picked for being uneven.
    Random seeds(static_cast<std::uint64_t>(select.integer(3)), "replay");
    Game game{.attempt = select.integer(0),
              .subject = subject_named(select.text(1)),
              .prompt = select.text(2),
              .model = model,
              .round = select.integer(4),
              .replayed_side = select.integer(5)};
    for (std::int64_t round = 0; round <= game.round; ++round)
      game.seed = static_cast<std::int64_t>(seeds.next() >> 1U);
    if (game.subject != nullptr) games.push_back(std::move(game));
  }
  return games;
}

void save_replay(const Database& database, const Game& game, const Result& result) {
  Statement(database,
            "INSERT OR IGNORE INTO replays (attempt, model, is_measured, gap) SELECT id, ?, 0, 0 FROM attempts "
            "WHERE id = ?")
      .with(game.model, game.attempt)
      .step();
  const std::string stored = dump(result_json(game, result));
  if (result.confirming && result.confirming->mean) {
    Statement(database,
              "UPDATE replays SET is_measured = 1, has_evidence = 1, gap = ?, result = ?, leans = ? "
              "WHERE attempt = ? AND model = ?")
        .with(*result.confirming->mean, stored, dump(leans_json(game)), game.attempt, game.model)
        .step();
  } else {
    // After a failure the replies that were paid for still serve. Empty ones are in the cache, and need a new round.
    Statement(database,
              "UPDATE replays SET tries = tries + 1, round = round + ?, retry_at = ? + min(2 << min(tries, 20), ?), "
              "result = ? WHERE attempt = ? AND model = ?")
        .with(std::int64_t{result.ending != Ending::failed}, unix_time(), seconds_a_day, stored, game.attempt,
              game.model)
        .step();
  }
  Statement(database, "INSERT OR REPLACE INTO replay_transcripts SELECT id, ?, ? FROM attempts WHERE id = ?")
      .with(game.model, dump(pairs_json(game.pairs)), game.attempt)
      .step();
}

void retry_replays_now(const Database& database) {
  database.execute("UPDATE replays SET retry_at = 0 WHERE NOT has_evidence AND retry_at > 0");
}

}  // namespace evenhand::playground
