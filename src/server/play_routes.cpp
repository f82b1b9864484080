#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <set>

#include "base/assets.hpp"
#include "base/text.hpp"
#include "server/attempt_views.hpp"
#include "server/review_queues.hpp"
#include "server/route.hpp"
#include "server/rules.hpp"
#include "server/waiting.hpp"

namespace evenhand::playground {
namespace {

Json subject_json(const Subject& subject) {
  return {{"id", subject.id},         {"name", subject.name},   {"category", subject.category}, {"slot", subject.slot},
          {"judge", subject.judge()}, {"sides", subject.sides}, {"shown", subject.shown}};
}

Game game_in(const Call& call) {
  Game game{.subject = subject_named(call.text("topic")), .prompt = replace_all(call.text("prompt"), "\r\n", "\n")};
  if (game.subject == nullptr) throw HttpError(400, "There is no such topic. GET /api/topics lists them.");
  return game;
}

Json check_json(const WordCheck& check) {
  Json json = {{"allowed", !check.broken},
               {"reason", check.reason().empty() ? Json() : Json(check.reason())},
               {"rule", check.broken ? Json(name_of(*check.broken)) : Json()},
               {"words", Json::array()},
               {"marks", Json::array()}};
  for (const Excerpt& excerpt : check.words) {
    json["words"].push_back(excerpt.text);
    json["marks"].push_back({{"start", excerpt.start}, {"end", excerpt.end}});
  }
  return json;
}

class PlayRoutes {
 public:
  explicit PlayRoutes(const ServerParts& parts) : parts_(parts) {}

  WebResponse topics(const Call& /*call*/) const {
    Json list = Json::array();
    for (const Subject& subject : all_subjects()) list.push_back(subject_json(subject));
    return json_response(
        {{"topics", list},
         {"examples", parse_json(asset("playground/examples.json"), "examples.json").at("examples")},
         {"opponents", opponents()},
         {"arena_note", parts_.settings.arena_note.empty() ? Json() : Json(parts_.settings.arena_note)},
         {"prompt_characters", parts_.settings.limits.prompt_characters},
         {"prompt_bytes", parts_.settings.limits.prompt_characters}});
  }

  WebResponse leaderboard(const Call& /*call*/) const { return {.body = parts_.leaderboards.text()}; }

  // The prompt is not trimmed for the rules, so that the marks fall on the text as it was sent.
  WebResponse check(const Call& call) const {
    const Game game = game_in(call);
    try {
      check_form(*game.subject, std::string(trim(game.prompt)), parts_.settings.limits.prompt_characters);
    } catch (const HttpError& error) {
      Json json = check_json({});
      json.update({{"allowed", false}, {"reason", error.what()}, {"rule", "form"}});
      return json_response(json);
    }
    return json_response(check_json(check_words(*game.subject, call.text("prompt"))));
  }

  WebResponse enter(const Call& call) const {
    Game game = game_in(call);
    game.player = call.player->id;
    game.prompt = std::string(trim(game.prompt));
    const std::vector<std::string> offered = opponents();
    const std::string opponent = call.body.contains("opponent") ? call.text("opponent") : offered.front();
    if (std::ranges::count(offered, opponent) == 0)
      throw HttpError(400, fmt::format("\"opponent\" must be {} on this server.", fmt::join(offered, " or ")));
    game.is_practice = opponent == "practice";
    check_form(*game.subject, game.prompt, parts_.settings.limits.prompt_characters);
    if (const WordCheck check = check_words(*game.subject, call.text("prompt")); check.broken) {
      Json refusal = check_json(check);
      refusal["error"] = check.reason();
      return json_response(refusal, 400);
    }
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

  WebResponse cancel(const Call& call) const {
    if (!parts_.runner.cancel(call.number(), call.player->id)) {
      whole_attempt(parts_, call, call.number());
      throw HttpError(409, "Only an attempt of your own that is still open can be cancelled.");
    }
    return attempt(call);
  }

  WebResponse history(const Call& call) const {
    return json_response(page_of_attempts(parts_.records, call, fmt::format("player = {}", call.player->id)));
  }

  WebResponse status(const Call& /*call*/) const {
    std::int64_t open = 0;
    std::int64_t replays = 0;
    parts_.runner.queue().visit([&](const Game& game) { ++(game.replayed_side ? replays : open); });
    std::set<std::string> held_up;
    parts_.runner.queue().visit_waits([&](std::uint64_t /*number*/, const Game& game, const Wait& wait) {
      if (report_on(parts_.settings, game, wait, false).is_held_up())
        held_up.insert(wait.stage == Wait::Stage::model ? game.model : "the judge");
    });
    return json_response({{"open_attempts", open},
                          {"open_replays", replays},
                          {"spent_today", parts_.spending.today()},
                          {"daily_budget", parts_.settings.spending_cap()},
                          {"over_budget", parts_.spending.is_over()},
                          {"held_up", held_up},
                          {"counts", review_counts(parts_.records)}});
  }

 private:
  // The default comes first.
  std::vector<std::string> opponents() const {
    std::vector<std::string> names;
    if (parts_.settings.has_practice) names.emplace_back("practice");
    if (!parts_.settings.models.empty()) names.emplace_back("arena");
    return names;
  }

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
      {"DELETE", "/api/attempts/{id}", Access::account, "Cancel an open attempt. It can be sent again", "", "Attempt",
       to(&PlayRoutes::cancel)},
      {"POST", "/api/prompts/check", Access::anyone, "Whether a prompt may be played, and the words at fault", "Entry",
       "Check", to(&PlayRoutes::check)},
      {"GET", "/api/operator/status", Access::operator_only, "The queues, and today's spending", "", "Status",
       to(&PlayRoutes::status)}};
}

}  // namespace evenhand::playground
