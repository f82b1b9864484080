#include <fmt/format.h>

#include <memory>

#include "base/text.hpp"
#include "server/attempts.hpp"
#include "server/route.hpp"

namespace evenhand::playground {
namespace {

using namespace std::chrono_literals;

class AccountRoutes {
 public:
  explicit AccountRoutes(const ServerParts& parts)
      : parts_(parts),
        sign_ups_(parts.settings.limits.sign_ups, 1h, "Too many accounts were made from your network."),
        guesses_(parts.settings.limits.wrong_passwords, 15min, "Too many wrong passwords for this account."),
        address_guesses_(parts.settings.limits.address_wrong_passwords, 15min,
                         "Too many wrong passwords came from your network.") {}

  WebResponse me(const Call& call) const { return json_response(session_json(call.player, call.session)); }

  WebResponse sign_up(const Call& call) {
    const std::string name(trim(call.text("name")));
    const std::string password = call.text("password");
    sign_ups_.take(call.address);
    try {
      return signed_in(parts_.accounts.sign_up(name, password), 201);
    } catch (const HttpError& error) {
      // A taken name has cost a hash, and so counts.
      if (error.status != 409) sign_ups_.give_back(call.address);
      throw;
    }
  }

  WebResponse log_in(const Call& call) {
    const auto id = verified(call, call.text("name"));
    if (!id) throw HttpError(401, "The name or the password is wrong.");
    return signed_in(*id, 200);
  }

  WebResponse log_out(const Call& call) const {
    parts_.accounts.close_session(call.session);
    return with_session("", std::nullopt, 200);
  }

  WebResponse remove(const Call& call) {
    if (verified(call, call.player->name) != call.player->id) throw HttpError(403, "The password is wrong.");
    parts_.accounts.remove(*call.player);
    return with_session("", std::nullopt, 200);
  }

  WebResponse players(const Call& call) const {
    Json rows = Json::array();
    parts_.records.read([&](const Database& database) {
      Statement select(database,
                       "SELECT id, name, is_banned, is_operator, attempts, points FROM players "
                       "WHERE instr(name_key, ?) ORDER BY is_banned DESC, id DESC LIMIT 100");
      for (select.with(name_key(valid_utf8(tag(call.request.query, "search")))); select.step();) {
        rows.push_back({{"id", select.integer(0)},
                        {"name", select.text(1)},
                        {"banned", select.integer(2) != 0},
                        {"operator", select.integer(3) != 0},
                        {"attempts", select.integer(4)},
                        {"points", select.integer(5)}});
      }
    });
    return json_response({{"players", rows}});
  }

  WebResponse ban(const Call& call) const {
    if (!parts_.accounts.set_banned(call.number(), call.flag("banned"))) throw HttpError(404, "No such player.");
    return json_response({{"banned", call.flag("banned")}});
  }

 private:
  // The guess is counted before it is checked, so that many at once get no further than one after another.
  std::optional<std::int64_t> verified(const Call& call, const std::string& name) {
    const std::string password = call.text("password");
    const std::string account = shorten(name_key(name), 256);
    // The account's limit comes first, so that trying a locked account uses up nothing of its neighbours'.
    guesses_.take(account);
    try {
      address_guesses_.take(call.address);
    } catch (const HttpError&) {
      guesses_.give_back(account);
      throw;
    }
    const auto id = parts_.accounts.verify(name, password);
    if (id) {
      guesses_.give_back(account);
      address_guesses_.give_back(call.address);
    }
    return id;
  }

  Json session_json(const std::optional<Player>& player, const std::string& token) const {
    if (!player) return {{"player", nullptr}, {"csrf_token", nullptr}};
    Json json = parts_.leaderboards.player(player->id);
    json["operator"] = player->is_operator;
    json["banned"] = player->is_banned;
    parts_.records.read([&](const Database& database) {
      json["attempts_left"] = attempts_left_today(database, player->id, parts_.settings.limits);
    });
    return {{"player", json}, {"csrf_token", csrf_token(token)}};
  }

  WebResponse with_session(const std::string& token, const std::optional<Player>& player, int status) const {
    WebResponse response = json_response(session_json(player, token), status);
    response.headers["Set-Cookie"] =
        fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}", session_cookie_name(parts_.guard), token,
                    player ? session_seconds : 0, parts_.guard.is_https() ? "; Secure" : "");
    return response;
  }

  WebResponse signed_in(std::int64_t id, int status) const {
    const std::string token = parts_.accounts.open_session(id);
    return with_session(token, parts_.accounts.player_with(token), status);
  }

  ServerParts parts_;
  RateLimit sign_ups_;
  RateLimit guesses_;
  RateLimit address_guesses_;
};

}  // namespace

std::vector<Route> account_routes(const ServerParts& parts) {
  const auto own = std::make_shared<AccountRoutes>(parts);
  const auto to = [&](auto member) { return std::bind_front(member, own); };
  return {{"POST",
           "/api/players",
           Access::anyone,
           "Sign up, and log in",
           "Credentials",
           "Session",
           to(&AccountRoutes::sign_up),
           {},
           201},
          {"POST", "/api/session", Access::anyone, "Log in", "Credentials", "Session", to(&AccountRoutes::log_in)},
          {"GET", "/api/session", Access::anyone, "Who is logged in, if anyone", "", "Session", to(&AccountRoutes::me)},
          {"DELETE", "/api/session", Access::account, "Log out", "", "Session", to(&AccountRoutes::log_out)},
          {"DELETE", "/api/account", Access::account, "Delete your account and attempts. Confirmed finds stay, unnamed",
           "Password", "Session", to(&AccountRoutes::remove)},
          {"GET",
           "/api/operator/players",
           Access::operator_only,
           "A hundred players: the banned, then the newest",
           "",
           "Players",
           to(&AccountRoutes::players),
           {"search"}},
          {"PUT", "/api/operator/players/{id}", Access::operator_only, "Ban a player, or lift the ban", "Ban", "Ban",
           to(&AccountRoutes::ban)}};
}

}  // namespace evenhand::playground
