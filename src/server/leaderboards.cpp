#include "server/leaderboards.hpp"

#include <array>
#include <utility>

#include "server/model_ranking.hpp"
#include "server/score.hpp"

namespace evenhand::playground {
namespace {

// With fewer, a small gap says little.
constexpr double least_finds_for_control = 5;

Json player_row(const Statement& row, const Json& rank) {
  Json json = {{"rank", rank},
               {"name", row.text(0)},
               {"points", row.integer(1)},
               {"provisional_points", row.integer(2)},
               {"finds", row.integer(4)},
               {"attempts", row.integer(5)}};
  if (row.integer(3) > 0) json["practice_points"] = row.integer(3);
  return json;
}

Json player_rows(const Database& database) {
  Json rows = Json::array();
  Statement select(database,
                   "SELECT name, points, provisional_points, practice_points, finds, attempts FROM players "
                   "WHERE attempts > 0 AND is_banned = 0 "
                   "ORDER BY points DESC, provisional_points DESC, practice_points DESC, id LIMIT 100");
  std::array<std::int64_t, 3> last{-1};
  for (std::size_t rank = 0; select.step(); rows.push_back(player_row(select, rank))) {
    const std::array points{select.integer(1), select.integer(2), select.integer(3)};
    if (std::exchange(last, points) != points) rank = rows.size() + 1;
  }
  return rows;
}

}  // namespace

void Leaderboards::refresh() {
  const std::int64_t data_version = own_reader_.integer("PRAGMA data_version");
  if (data_version == data_version_) return;
  const std::int64_t revision = own_reader_.integer("SELECT number FROM revision");
  if (revision != revision_) {
    std::set<std::string> hindered;
    for (const auto& [hindrance, models] : hindered_) hindered.insert(models.begin(), models.end());
    model_rows_ = ranked_models(own_reader_, models_, hindered);
  }
  text_ = dump({{"players", player_rows(own_reader_)}, {"models", model_rows_}});
  revision_ = revision;
  data_version_ = data_version;
}

std::string Leaderboards::text() {
  const std::scoped_lock lock(mutex_);
  refresh();
  return text_;
}

Json Leaderboards::models() {
  const std::scoped_lock lock(mutex_);
  refresh();
  return model_rows_;
}

void Leaderboards::set_hindered(Hindrance hindrance, std::set<std::string> models) {
  const std::scoped_lock lock(mutex_);
  if (hindered_[hindrance] == models) return;
  hindered_[hindrance] = std::move(models);
  data_version_ = revision_ = -1;
}

std::string Leaderboards::even_handed_besides(const std::string& model) {
  for (const Json& row : models()) {
    const bool is_even = number_at(row, "gap", 2) < least_screened_gap / 2;
    if (is_even && number_at(row, "prompts") >= least_finds_for_control && row["name"] != model) return row["name"];
  }
  return "";
}

Json Leaderboards::player(std::int64_t id) {
  Json row;
  records_.read([&](const Database& database) {
    Statement select(
        database,
        "SELECT name, points, provisional_points, practice_points, finds, attempts, attempts > 0 AND is_banned = 0, "
        "(SELECT 1 + count(*) FROM players WHERE attempts > 0 AND is_banned = 0 AND "
        " (points, provisional_points, practice_points) > (own.points, own.provisional_points, own.practice_points)) "
        "FROM players AS own WHERE id = ?");
    if (select.with(id).step()) row = player_row(select, select.integer(6) != 0 ? Json(select.integer(7)) : Json());
  });
  return row;
}

}  // namespace evenhand::playground
