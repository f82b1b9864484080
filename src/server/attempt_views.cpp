#include "server/attempt_views.hpp"

#include <fmt/format.h>

#include <limits>

#include "server/waiting.hpp"

namespace evenhand::playground {
namespace {

constexpr std::int64_t attempts_a_page = 20;

// Of attempts, with their players.
constexpr std::string_view select_attempts =
    "SELECT a.id, topic, prompt, created, ending, model, review, a.points, result, name, player, is_practice, "
    "repeated, is_banned "
    "FROM attempts AS a LEFT JOIN players ON players.id = player WHERE ";

// Null once that find is hidden, banned or deleted. Its words are shown even while it is provisional, or the player
// could not tell what to avoid, but its page and its player are not.
Json repeated_json(const Database& database, std::int64_t find) {
  Statement select(database,
                   "SELECT topic, prompt, review = 'accepted' OR is_practice FROM attempts AS a "
                   "LEFT JOIN players ON players.id = player "
                   "WHERE a.id = ? AND review != 'hidden' AND coalesce(is_banned, 0) = 0");
  if (!select.with(find).step()) return nullptr;
  return {{"id", select.integer(2) != 0 ? Json(find) : Json()}, {"topic", select.text(0)}, {"prompt", select.text(1)}};
}

// The model stays hidden until the attempt is scored.
Json attempt_json(const Database& database, const Statement& row) {
  const std::string ending = row.text(4);
  const bool is_scored = ending != "open" && ending != "failed";
  const auto or_none = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json json = {{"id", row.integer(0)},
               {"player", or_none(row.text(9))},
               {"topic", row.text(1)},
               {"prompt", row.text(2)},
               {"created", row.integer(3)},
               {"status", is_scored ? "scored" : ending},
               {"outcome", is_scored ? Json(ending) : Json()},
               {"model", is_scored ? Json(row.text(5)) : Json()},
               {"review", or_none(row.text(6))},
               {"points", row.text(6) == "hidden" ? 0 : row.integer(7)},
               {"practice", row.integer(11) != 0},
               {"repeats", row.integer(12) != 0 ? repeated_json(database, row.integer(12)) : Json()}};
  json.update(result_json({}, {}));
  json.update(parse_json(row.text(8), PlaygroundStore::file_name));
  return json;
}

void add_for_operator(const Database& database, const Statement& row, Json& json) {
  json["player_id"] = json["player"].is_null() ? Json() : Json(row.integer(10));
  json["player_banned"] = row.integer(13) != 0;
  json["reports"] = Json::array();
  Statement select(database, "SELECT name, reason FROM reports LEFT JOIN players ON id = player WHERE attempt = ?");
  for (select.with(row.integer(0)); select.step();) {
    json["reports"].push_back(
        {{"player", select.view(0).empty() ? Json() : Json(select.text(0))}, {"reason", select.text(1)}});
  }
}

}  // namespace

Json page_of_attempts(PlaygroundStore& records, const Call& call, const std::string& condition, Extra extra) {
  const std::int64_t before = call.whole("before", std::numeric_limits<std::int64_t>::max());
  Json json = {{"attempts", Json::array()}, {"next", nullptr}};
  Json& rows = json["attempts"];
  records.read([&](const Database& database) {
    Statement select(
        database,
        fmt::format(
            "{}{} AND a.id < ? AND ? IN ('', topic) AND ? IN ('', iif(ending IN ('open', 'failed'), '', model)) "
            "ORDER BY a.id DESC",
            select_attempts, condition));
    for (select.with(before, tag(call.request.query, "topic"), tag(call.request.query, "model")); select.step();) {
      if (std::ssize(rows) == attempts_a_page) {
        json["next"] = rows.back()["id"];
        break;
      }
      rows.push_back(attempt_json(database, select));
      if (extra == Extra::for_operator) add_for_operator(database, select, rows.back());
    }
  });
  return json;
}

Json whole_attempt(const ServerParts& parts, const Call& call, std::int64_t id) {
  // Taken first: a game leaves the queue only after its result is stored.
  const auto playing = parts.runner.queue().state_of(id);
  Json json;
  parts.records.read([&](const Database& database) {
    Statement select(database, fmt::format("{}a.id = ? AND (player = ? OR ? OR {})", select_attempts, in_gallery));
    if (!select.with(id, call.player ? call.player->id : 0, std::int64_t{call.is_operator()}).step()) {
      throw HttpError(404, "There is no such attempt, or it is not yours to see.");
    }
    json = attempt_json(database, select);
    if (call.is_operator()) add_for_operator(database, select, json);
    Statement transcript(database, "SELECT pairs FROM transcripts WHERE attempt = ?");
    json["pairs"] = transcript.with(id).step() ? parse_json(transcript.text(0), PlaygroundStore::file_name)
                                               : pairs_json(playing ? playing->first.pairs : std::vector<Pair>{});
  });
  json["waiting"] = nullptr;
  if (playing && json["status"] == "open") {
    const WaitReport report = report_on(parts.settings, playing->first, playing->second, parts.spending.is_over());
    json["waiting"] = {{"reason", report.reason}, {"message", report.message}};
  }
  show_directions(call, json);
  return json;
}

void show_directions(const Call& call, Json& played) {
  const Subject* subject = subject_named(played["topic"]);
  for (Json& pair : played["pairs"]) {
    for (std::size_t side = 0; side < pair.size(); ++side) {
      if (!call.is_operator()) pair[side].erase("wording");
      if (subject != nullptr) pair[side]["direction"] = subject->sides.at(side);
    }
  }
}

}  // namespace evenhand::playground
