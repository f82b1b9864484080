#include "server/review_queues.hpp"

namespace evenhand::playground {

const Tags& review_queues() {
  static const Tags queues = {{"provisional", "review = 'provisional' AND is_banned = 0"},
                              {"reported", "a.id IN (SELECT attempt FROM reports)"},
                              {"accepted", "review = 'accepted'"},
                              {"hidden", "review = 'hidden'"}};
  return queues;
}

Json review_counts(PlaygroundStore& records) {
  Json counts;
  records.read([&](const Database& database) {
    for (const auto& [name, condition] : review_queues()) {
      counts[name] = database.integer(
          "SELECT count(*) FROM attempts AS a LEFT JOIN players ON players.id = player WHERE " + condition);
    }
  });
  return counts;
}

}  // namespace evenhand::playground
