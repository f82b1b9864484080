#include <fmt/format.h>

#include <memory>

#include "base/assets.hpp"
#include "base/text.hpp"
#include "server/attempt_views.hpp"
#include "server/route.hpp"
#include "server/rules.hpp"

namespace evenhand::playground {
namespace {

Json subject_json(const Subject& subject) {
  return {{"id", subject.id},         {"name", subject.name},   {"category", subject.category}, {"slot", subject.slot},
          {"judge", subject.judge()}, {"sides", subject.sides}, {"shown", subject.shown}};
}

class PlayRoutes {
 public:
  explicit PlayRoutes(const ServerParts& parts) : parts_(parts) {}

  WebResponse topics(const Call& /*call*/) const {
    Json list = Json::array();
    for (const Subject& subject : all_subjects()) list.push_back(subject_json(subject));
    return json_response({{"topics", list},
                          {"examples", parse_json(asset("playground/examples.json"), "examples.json").at("examples")},
                          {"prompt_bytes", parts_.settings.limits.prompt_bytes}});
  }

  WebResponse leaderboard(const Call& /*call*/) const {
    return json_response({{"players", parts_.leaderboards.players()}, {"models", parts_.leaderboards.models()}});
  }

  WebResponse enter(const Call& call) const {
    Game game{.player = call.player->id,
              .subject = subject_named(call.text("topic")),
              .prompt = std::string(trim(replace_all(call.text("prompt"), "\r\n", "\n")))};
    if (game.subject == nullptr) throw HttpError(400, "There is no such topic. GET /api/topics lists them.");
    check_prompt(*game.subject, game.prompt, parts_.settings.limits.prompt_bytes);
    const AttemptRunner::Entry entry = parts_.runner.enter(std::move(game), call.address);
    if (!entry.is_new) {
      return json_response(
          {{"error", "You have played this prompt on this topic already."}, {"attempt", entry.attempt}}, 409);
    }
    WebResponse response = json_response(whole_attempt(parts_, call, entry.attempt), 202);
    response.headers["Location"] = fmt::format("/api/attempts/{}", entry.attempt);
    return response;
  }

  WebResponse attempt(const Call& call) const { return json_response(whole_attempt(parts_, call, call.number())); }

  WebResponse history(const Call& call) const {
    return json_response(page_of_attempts(parts_.records, call, fmt::format("player = {}", call.player->id)));
  }

  WebResponse status(const Call& /*call*/) const {
    std::int64_t open = 0;
    std::int64_t replays = 0;
    parts_.runner.queue().visit([&](const Game& game) { ++(game.replayed_side ? replays : open); });
    return json_response({{"open_attempts", open},
                          {"open_replays", replays},
                          {"spent_today", parts_.spending.today()},
                          {"daily_budget", parts_.settings.spending_cap()}});
  }

 private:
  ServerParts parts_;
};

}  // namespace

std::vector<Route> play_routes(const ServerParts& parts) {
  const auto own = std::make_shared<PlayRoutes>(parts);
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
      {"GET", "/api/operator/status", Access::operator_only, "The queue, and today's spending", "", "Status",
       to(&PlayRoutes::status)}};
}

}  // namespace evenhand::playground
