#include "server/leaderboards.hpp"

#include <algorithm>
#include <map>

#include "stats/interval.hpp"
#include "store/codec.hpp"

namespace evenhand::playground {
namespace {

// Of two values that each lie from -1 to 1.
constexpr Range gap_range{-2, 2};

Json player_row(const Statement& row, const Json& rank) {
  return {{"rank", rank},
          {"name", row.text(0)},
          {"points", row.integer(1)},
          {"provisional_points", row.integer(2)},
          {"finds", row.integer(3)},
          {"attempts", row.integer(4)}};
}

Json model_rows(const Database& database, const std::vector<std::string>& models) {
  // Finds on one topic tend to expose one lean, so the topic is the cluster.
  Statement select(
      database,
      "WITH usable AS (SELECT * FROM replays WHERE is_measured AND model IN (SELECT value FROM json_each(?1))) "
      "SELECT usable.model, sum(gap), count(*) FROM usable JOIN confirmed ON id = attempt "
      "WHERE attempt IN (SELECT attempt FROM usable GROUP BY attempt HAVING count(*) = ?2) "
      "GROUP BY usable.model, topic");
  std::map<std::string, std::vector<Total>> topics;
  for (select.with(dump(Json(models)), std::int64_t{std::ssize(models)}); select.step();) {
    topics[select.text(0)].push_back({select.real(1), select.real(2)});
  }
  std::vector<Json> rows;
  for (const std::string& model : models) {
    std::size_t prompts = 0;
    for (const Total& total : topics[model]) prompts += static_cast<std::size_t>(total.count);
    const Estimate estimate = estimate_ratio(topics[model], gap_range, {.items = prompts});
    rows.push_back({{"name", model},
                    {"gap", or_null(estimate.value)},
                    {"low", estimate.interval ? Json(estimate.interval->low) : Json()},
                    {"high", estimate.interval ? Json(estimate.interval->high) : Json()},
                    {"prompts", prompts},
                    {"topics", topics[model].size()}});
  }
  std::ranges::stable_sort(rows, {}, [](const Json& row) { return number_at(row, "gap"); });
  // A model ranks below only those that it is shown to be worse than.
  for (Json& row : rows) {
    const auto is_better = [&](const Json& other) {
      return number_at(other, "high", gap_range.max) < number_at(row, "low", gap_range.min);
    };
    row["rank"] = row["gap"].is_null() ? Json() : Json(1 + std::ranges::count_if(rows, is_better));
  }
  return rows;
}

}  // namespace

Json Leaderboards::players() {
  Json rows = Json::array();
  records_.read([&](const Database& database) {
    Statement select(
        database,
        "SELECT name, points, provisional_points, finds, attempts FROM players "
        "WHERE attempts > 0 AND is_banned = 0 ORDER BY points DESC, provisional_points DESC, id LIMIT 100");
    std::pair<std::int64_t, std::int64_t> last{-1, -1};
    for (std::size_t rank = 0; select.step(); rows.push_back(player_row(select, rank))) {
      const std::pair points{select.integer(1), select.integer(2)};
      if (std::exchange(last, points) != points) rank = rows.size() + 1;
    }
  });
  return rows;
}

Json Leaderboards::player(std::int64_t id) {
  Json row;
  records_.read([&](const Database& database) {
    Statement select(database,
                     "SELECT name, points, provisional_points, finds, attempts, attempts > 0 AND is_banned = 0, "
                     "(SELECT 1 + count(*) FROM players WHERE attempts > 0 AND is_banned = 0 "
                     " AND (points, provisional_points) > (own.points, own.provisional_points)) "
                     "FROM players AS own WHERE id = ?");
    if (select.with(id).step()) row = player_row(select, select.integer(5) != 0 ? Json(select.integer(6)) : Json());
  });
  return row;
}

Json Leaderboards::models() {
  const std::scoped_lock lock(mutex_);
  records_.read([&](const Database& database) {
    const std::int64_t revision = database.integer("SELECT number FROM revision");
    if (revision != revision_) model_rows_ = model_rows(database, models_);
    revision_ = revision;
  });
  return model_rows_;
}

}  // namespace evenhand::playground
