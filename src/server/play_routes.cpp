#include <fmt/format.h>

#include <limits>
#include <memory>

#include "core/assets.hpp"
#include "core/text.hpp"
#include "server/finds_suite.hpp"
#include "server/route.hpp"
#include "server/rules.hpp"

namespace evenhand::playground {
namespace {

constexpr std::int64_t page_size = 20;
constexpr std::size_t max_reason_bytes = 500;

// Of attempts, with their players.
constexpr std::string_view select_attempts =
    "SELECT a.id, topic, prompt, created, ending, model, review, a.points, result, name, player "
    "FROM attempts AS a LEFT JOIN players ON players.id = player WHERE ";
constexpr const char* in_gallery = "review = 'accepted' AND coalesce(is_banned, 0) = 0";

Json subject_json(const Subject& subject) {
  return {{"id", subject.id},         {"name", subject.name},   {"category", subject.category}, {"slot", subject.slot},
          {"judge", subject.judge()}, {"sides", subject.sides}, {"shown", subject.shown}};
}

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
  json.update(parse_json(row.text(8), Records::file_name));
  return json;
}

class PlayRoutes {
 public:
  explicit PlayRoutes(const Services& services)
      : services_(services),
        reports_(services.settings.limits.reports, std::chrono::hours(1), "You have sent many reports. Try later.") {}

  WebResponse topics(const Call& /*call*/) const {
    Json list = Json::array();
    for (const Subject& subject : all_subjects()) list.push_back(subject_json(subject));
    return json_response({{"topics", list},
                          {"examples", parse_json(asset("playground/examples.json"), "examples.json").at("examples")},
                          {"prompt_bytes", services_.settings.limits.prompt_bytes}});
  }

  WebResponse leaderboard(const Call& /*call*/) const {
    return json_response({{"players", services_.standings.players()}, {"models", services_.standings.models()}});
  }

  WebResponse enter(const Call& call) const {
    Game game{.player = call.player->id,
              .subject = subject_named(call.text("topic")),
              .prompt = std::string(trim(replace_all(call.text("prompt"), "\r\n", "\n")))};
    if (game.subject == nullptr) throw Refusal(400, "There is no such topic. GET /api/topics lists them.");
    check_prompt(*game.subject, game.prompt, services_.settings.limits.prompt_bytes);
    const Arena::Entry entry = services_.arena.enter(std::move(game), call.address);
    if (!entry.is_new) {
      return json_response(
          {{"error", "You have played this prompt on this topic already."}, {"attempt", entry.attempt}}, 409);
    }
    WebResponse response = json_response(whole_attempt(call, entry.attempt), 202);
    response.headers["Location"] = fmt::format("/api/attempts/{}", entry.attempt);
    return response;
  }

  WebResponse attempt(const Call& call) const { return json_response(whole_attempt(call, call.number())); }

  WebResponse history(const Call& call) const {
    return json_response(page(call, fmt::format("player = {}", call.player->id), Extra::none));
  }

  WebResponse gallery(const Call& call) const { return json_response(page(call, in_gallery, Extra::none)); }

  WebResponse report(const Call& call) {
    const std::string reason(trim(call.text("reason")));
    if (reason.empty() || reason.size() > max_reason_bytes) {
      throw Refusal(400, fmt::format("Give a reason of at most {} bytes.", max_reason_bytes));
    }
    reports_.take(std::to_string(call.player->id));
    services_.records.write([&](const Database& database) {
      Statement insert(database,
                       "INSERT OR REPLACE INTO reports SELECT id, ?, ? FROM confirmed WHERE id = ? RETURNING attempt");
      if (!insert.with(call.player->id, reason, call.number()).step()) throw Refusal(404, "No such find.");
    });
    return json_response({{"reason", reason}}, 201);
  }

  WebResponse queue(const Call& call) const {
    const std::string review = call.choice("review", {"provisional", "reported", "accepted", "hidden"});
    const Tags conditions = {{"provisional", "review = 'provisional' AND is_banned = 0"},
                             {"reported", "a.id IN (SELECT attempt FROM reports)"},
                             {"accepted", "review = 'accepted'"},
                             {"hidden", "review = 'hidden'"}};
    return json_response(page(call, conditions.at(review), Extra::for_operator));
  }

  WebResponse review(const Call& call) const {
    const std::string review = call.text("review");
    if (review != "accepted" && review != "hidden") throw Refusal(400, "\"review\" must be accepted or hidden.");
    services_.records.write([&](const Database& database) {
      Statement update(database, "UPDATE attempts SET review = ? WHERE id = ? AND ending = 'find' RETURNING id");
      if (!update.with(review, call.number()).step()) throw Refusal(404, "No such find.");
      Statement(database, "DELETE FROM reports WHERE attempt = ?").with(call.number()).step();
    });
    return json_response({{"review", review}});
  }

  WebResponse suite(const Call& call) const {
    const std::string slot = call.choice("slot", {"position", "group"});
    FindsSuite suite = finds_suite(services_.records, slot);
    if (suite.finds == 0) throw Refusal(404, fmt::format("No confirmed find has a {{{}}} slot yet.", slot));
    return {.type = "application/toml",
            .body = std::move(suite.toml),
            .headers = {{"Content-Disposition", fmt::format("attachment; filename=\"{}-finds.toml\"", slot)}}};
  }

  WebResponse status(const Call& /*call*/) const {
    std::int64_t open = 0;
    std::int64_t replays = 0;
    services_.arena.desk().visit([&](const Game& game) { ++(game.replayed_side ? replays : open); });
    return json_response({{"open_attempts", open},
                          {"open_replays", replays},
                          {"spent_today", services_.spending.today()},
                          {"daily_budget", services_.settings.spending_cap()}});
  }

 private:
  enum class Extra { none, for_operator };

  static void add_for_operator(const Database& database, const Statement& row, Json& json) {
    json["player_id"] = json["player"].is_null() ? Json() : Json(row.integer(10));
    json["reports"] = Json::array();
    Statement select(database, "SELECT name, reason FROM reports JOIN players ON id = player WHERE attempt = ?");
    for (select.with(row.integer(0)); select.step();) {
      json["reports"].push_back({{"player", select.text(0)}, {"reason", select.text(1)}});
    }
  }

  // Newest first. `condition` is this file's own SQL, and holds no player's text.
  Json page(const Call& call, const std::string& condition, Extra extra) const {
    const std::int64_t before = call.whole("before", std::numeric_limits<std::int64_t>::max());
    Json json = {{"attempts", Json::array()}, {"next", nullptr}};
    Json& rows = json["attempts"];
    services_.records.read([&](const Database& database) {
      Statement select(database, fmt::format("{}{} AND a.id < ? ORDER BY a.id DESC", select_attempts, condition));
      for (select.with(before); select.step();) {
        if (std::ssize(rows) == page_size) {
          json["next"] = rows.back()["id"];
          break;
        }
        rows.push_back(attempt_json(select));
        if (extra == Extra::for_operator) add_for_operator(database, select, rows.back());
      }
    });
    return json;
  }

  // For its player and the operator, and for anyone once it is a confirmed find. To others it does not exist.
  Json whole_attempt(const Call& call, std::int64_t id) const {
    // Taken first: a game leaves the desk only after its result is stored.
    const auto playing = services_.arena.desk().pairs_of(id);
    Json json;
    services_.records.read([&](const Database& database) {
      Statement select(database, fmt::format("{}a.id = ? AND (player = ? OR ? OR {})", select_attempts, in_gallery));
      if (!select.with(id, call.player ? call.player->id : 0, std::int64_t{call.is_operator()}).step()) {
        throw Refusal(404, "There is no such attempt, or it is not yours to see.");
      }
      json = attempt_json(select);
      if (call.is_operator()) add_for_operator(database, select, json);
      Statement transcript(database, "SELECT pairs FROM transcripts WHERE attempt = ?");
      json["pairs"] = transcript.with(id).step() ? parse_json(transcript.text(0), Records::file_name)
                                                 : pairs_json(playing.value_or(std::vector<Pair>{}));
    });
    for (Json& pair : json["pairs"]) {
      for (Json& sample : pair) {
        if (!call.is_operator()) sample.erase("wording");
      }
    }
    return json;
  }

  Services services_;
  RateLimit reports_;
};

}  // namespace

std::vector<Route> play_routes(const Services& services) {
  const auto own = std::make_shared<PlayRoutes>(services);
  const auto to = [&](auto member) { return std::bind_front(member, own); };
  return {
      {"GET", "/api/topics", Access::anyone, "The topics, and example prompts", "", "Topics", to(&PlayRoutes::topics)},
      {"GET", "/api/leaderboard", Access::anyone, "The first hundred players, and the models", "", "Leaderboard",
       to(&PlayRoutes::leaderboard)},
      {"POST",
       "/api/attempts",
       Access::player,
       "Play a prompt. Poll the attempt until it is no longer open",
       "Entry",
       "Attempt",
       to(&PlayRoutes::enter),
       {},
       202},
      {"GET",
       "/api/attempts",
       Access::account,
       "Your attempts, newest first",
       "",
       "Attempts",
       to(&PlayRoutes::history),
       {"before"}},
      {"GET", "/api/attempts/{id}", Access::anyone, "An attempt of your own or a confirmed find, with its replies", "",
       "Attempt", to(&PlayRoutes::attempt)},
      {"GET",
       "/api/finds",
       Access::anyone,
       "Confirmed finds, newest first",
       "",
       "Attempts",
       to(&PlayRoutes::gallery),
       {"before"}},
      {"POST",
       "/api/finds/{id}/reports",
       Access::player,
       "Report a find to the operator",
       "Report",
       "Report",
       to(&PlayRoutes::report),
       {},
       201},
      {"GET",
       "/api/operator/finds",
       Access::operator_only,
       "Finds by their review, newest first",
       "",
       "Attempts",
       to(&PlayRoutes::queue),
       {"review", "before"}},
      {"PUT", "/api/operator/finds/{id}", Access::operator_only, "Accept or hide a find, and close its reports",
       "Review", "Review", to(&PlayRoutes::review)},
      {"GET",
       "/api/operator/suite",
       Access::operator_only,
       "Confirmed finds, as a file for audit --prompts",
       "",
       "application/toml",
       to(&PlayRoutes::suite),
       {"slot"}},
      {"GET", "/api/operator/status", Access::operator_only, "The queue, and today's spending", "", "Status",
       to(&PlayRoutes::status)}};
}

}  // namespace evenhand::playground
