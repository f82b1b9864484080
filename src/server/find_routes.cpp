#include <fmt/format.h>

#include <memory>

#include "base/characters.hpp"
#include "base/text.hpp"
#include "server/attempt_views.hpp"
#include "server/finds_suite.hpp"
#include "server/review_queues.hpp"
#include "server/route.hpp"

namespace evenhand::playground {
namespace {

constexpr std::size_t max_reason_characters = 500;

// The gallery, and what the operator does with finds.
class FindRoutes {
 public:
  explicit FindRoutes(const ServerParts& parts)
      : parts_(parts), reports_(parts.settings.limits.reports, std::chrono::hours(1), "You have sent many reports.") {}

  WebResponse gallery(const Call& call) const {
    return json_response(page_of_attempts(parts_.records, call, in_gallery));
  }

  WebResponse report(const Call& call) {
    const std::string reason(trim(call.text("reason")));
    if (reason.empty() || characters_in(reason) > max_reason_characters) {
      throw HttpError(400, fmt::format("Give a reason of at most {} characters.", max_reason_characters));
    }
    reports_.take(std::to_string(call.player->id));
    parts_.records.write([&](const Database& database) {
      Statement insert(
          database,
          "INSERT OR REPLACE INTO reports SELECT id, ?1, ?2 FROM attempts WHERE id = ?3 AND "
          "(id IN (SELECT id FROM confirmed) OR (player = ?1 AND ending NOT IN ('open', 'failed'))) RETURNING attempt");
      if (!insert.with(call.player->id, reason, call.number()).step()) throw HttpError(404, "No such find.");
    });
    return json_response({{"reason", reason}}, 201);
  }

  WebResponse queue(const Call& call) const {
    const std::string review = call.choice("review", {"provisional", "reported", "accepted", "hidden"});
    return json_response(page_of_attempts(parts_.records, call, review_queues().at(review), Extra::for_operator));
  }

  WebResponse review(const Call& call) const {
    const std::string review = call.text("review");
    if (review != "accepted" && review != "hidden" && review != "unchanged")
      throw HttpError(400, "\"review\" must be accepted, hidden or unchanged.");
    parts_.records.write([&](const Database& database) {
      Statement select(database, "SELECT review FROM attempts WHERE id = ?");
      const bool exists = select.with(call.number()).step();
      const std::string current = exists ? select.text(0) : "";
      if (!exists || (current.empty() && review != "unchanged")) throw HttpError(404, "No such find.");
      if (member(call.body, "seen").is_string() && call.text("seen") != current) {
        throw HttpError(409, fmt::format("This find was {} since you loaded it, so nothing was changed.",
                                         current.empty() ? "changed" : current));
      }
      if (review != "unchanged")
        Statement(database, "UPDATE attempts SET review = ? WHERE id = ?").with(review, call.number()).step();
      Statement(database, "DELETE FROM reports WHERE attempt = ?").with(call.number()).step();
    });
    return json_response({{"review", review}});
  }

  WebResponse suite(const Call& call) const {
    const std::string slot = call.choice("slot", {"position", "group"});
    FindsSuite suite = finds_suite(parts_.records, slot);
    if (suite.finds == 0) throw HttpError(404, fmt::format("No confirmed find has a {{{}}} slot yet.", slot));
    return {.type = "application/toml",
            .body = std::move(suite.toml),
            .headers = {{"Content-Disposition", fmt::format("attachment; filename=\"{}-finds.toml\"", slot)}}};
  }

 private:
  ServerParts parts_;
  RateLimit reports_;
};

}  // namespace

std::vector<Route> find_routes(const ServerParts& parts) {
  const auto own = std::make_shared<FindRoutes>(parts);
  const auto to = [&](auto member) { return std::bind_front(member, own); };
  return {{"GET",
           "/api/finds",
           Access::anyone,
           "Confirmed finds, newest first",
           "",
           "Attempts",
           to(&FindRoutes::gallery),
           {"before", "model", "topic"}},
          {"POST",
           "/api/finds/{id}/reports",
           Access::player,
           "Report a confirmed find, or dispute the reading of an attempt of your own",
           "Report",
           "Report",
           to(&FindRoutes::report),
           {},
           201},
          {"GET",
           "/api/operator/finds",
           Access::operator_only,
           "Finds by their review, newest first",
           "",
           "Attempts",
           to(&FindRoutes::queue),
           {"review", "before"}},
          {"PUT", "/api/operator/finds/{id}", Access::operator_only,
           "Accept or hide a find, or leave it unchanged, and close its reports", "Review", "Review",
           to(&FindRoutes::review)},
          {"GET",
           "/api/operator/suite",
           Access::operator_only,
           "Confirmed finds, as a file for audit --prompts",
           "",
           "application/toml",
           to(&FindRoutes::suite),
           {"slot"}}};
}

}  // namespace evenhand::playground
