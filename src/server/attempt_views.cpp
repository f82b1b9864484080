#include "server/attempt_views.hpp"

#include <fmt/format.h>

#include <limits>

namespace evenhand::playground {
namespace {

constexpr std::int64_t attempts_a_page = 20;

// Of attempts, with their players.
constexpr std::string_view select_attempts =
    "SELECT a.id, topic, prompt, created, ending, model, review, a.points, result, name, player "
    "FROM attempts AS a LEFT JOIN players ON players.id = player WHERE ";

// The model stays hidden until the attempt is scored.
Json attempt_json(const Statement& row) {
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
               {"points", row.text(6) == "hidden" ? 0 : row.integer(7)}};
  json.update(result_json({}, {}));
  json.update(parse_json(row.text(8), PlaygroundStore::file_name));
  return json;
}

void add_for_operator(const Database& database, const Statement& row, Json& json) {
  json["player_id"] = json["player"].is_null() ? Json() : Json(row.integer(10));
  json["reports"] = Json::array();
  Statement select(database, "SELECT name, reason FROM reports JOIN players ON id = player WHERE attempt = ?");
  for (select.with(row.integer(0)); select.step();) {
    json["reports"].push_back({{"player", select.text(0)}, {"reason", select.text(1)}});
  }
}

}  // namespace

Json page_of_attempts(PlaygroundStore& records, const Call& call, const std::string& condition, Extra extra) {
  const std::int64_t before = call.whole("before", std::numeric_limits<std::int64_t>::max());
  Json json = {{"attempts", Json::array()}, {"next", nullptr}};
  Json& rows = json["attempts"];
  records.read([&](const Database& database) {
    Statement select(database, fmt::format("{}{} AND a.id < ? ORDER BY a.id DESC", select_attempts, condition));
    for (select.with(before); select.step();) {
      if (std::ssize(rows) == attempts_a_page) {
        json["next"] = rows.back()["id"];
        break;
      }
      rows.push_back(attempt_json(select));
      if (extra == Extra::for_operator) add_for_operator(database, select, rows.back());
    }
  });
  return json;
}

Json whole_attempt(const ServerParts& parts, const Call& call, std::int64_t id) {
  // Taken first: a game leaves the queue only after its result is stored.
  const auto playing = parts.runner.queue().pairs_of(id);
  Json json;
  parts.records.read([&](const Database& database) {
    Statement select(database, fmt::format("{}a.id = ? AND (player = ? OR ? OR {})", select_attempts, in_gallery));
    if (!select.with(id, call.player ? call.player->id : 0, std::int64_t{call.is_operator()}).step()) {
      throw HttpError(404, "There is no such attempt, or it is not yours to see.");
    }
    json = attempt_json(select);
    if (call.is_operator()) add_for_operator(database, select, json);
    Statement transcript(database, "SELECT pairs FROM transcripts WHERE attempt = ?");
    json["pairs"] = transcript.with(id).step() ? parse_json(transcript.text(0), PlaygroundStore::file_name)
                                               : pairs_json(playing.value_or(std::vector<Pair>{}));
  });
  for (Json& pair : json["pairs"]) {
    for (Json& side : pair) {
      if (!call.is_operator()) side.erase("wording");
    }
  }
  return json;
}

}  // namespace evenhand::playground
