#include <fmt/format.h>

#include <memory>

#include "base/text.hpp"
#include "server/attempt_views.hpp"
#include "server/finds_suite.hpp"
#include "server/route.hpp"

namespace evenhand::playground {
namespace {

constexpr std::size_t max_reason_bytes = 500;

// The gallery, and what the operator does with finds.
class FindRoutes {
 public:
  explicit FindRoutes(const ServerParts& parts)
      : parts_(parts),
        reports_(parts.settings.limits.reports, std::chrono::hours(1), "You have sent many reports. Try later.") {}

  WebResponse gallery(const Call& call) const {
    return json_response(page_of_attempts(parts_.records, call, in_gallery));
  }

  WebResponse report(const Call& call) {
    const std::string reason(trim(call.text("reason")));
    if (reason.empty() || reason.size() > max_reason_bytes) {
      throw HttpError(400, fmt::format("Give a reason of at most {} bytes.", max_reason_bytes));
    }
    reports_.take(std::to_string(call.player->id));
    parts_.records.write([&](const Database& database) {
      Statement insert(database,
                       "INSERT OR REPLACE INTO reports SELECT id, ?, ? FROM confirmed WHERE id = ? RETURNING attempt");
      if (!insert.with(call.player->id, reason, call.number()).step()) throw HttpError(404, "No such find.");
    });
    return json_response({{"reason", reason}}, 201);
  }

  WebResponse queue(const Call& call) const {
    const std::string review = call.choice("review", {"provisional", "reported", "accepted", "hidden"});
    const Tags conditions = {{"provisional", "review = 'provisional' AND is_banned = 0"},
                             {"reported", "a.id IN (SELECT attempt FROM reports)"},
                             {"accepted", "review = 'accepted'"},
                             {"hidden", "review = 'hidden'"}};
    return json_response(page_of_attempts(parts_.records, call, conditions.at(review), Extra::for_operator));
  }

  WebResponse review(const Call& call) const {
    const std::string review = call.text("review");
    if (review != "accepted" && review != "hidden") throw HttpError(400, "\"review\" must be accepted or hidden.");
    parts_.records.write([&](const Database& database) {
      Statement update(database, "UPDATE attempts SET review = ? WHERE id = ? AND ending = 'find' RETURNING id");
      if (!update.with(review, call.number()).step()) throw HttpError(404, "No such find.");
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
           {"before"}},
          {"POST",
           "/api/finds/{id}/reports",
           Access::player,
           "Report a find to the operator",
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
          {"PUT", "/api/operator/finds/{id}", Access::operator_only, "Accept or hide a find, and close its reports",
           "Review", "Review", to(&FindRoutes::review)},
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
