#include "server/model_ranking.hpp"

#include <algorithm>
#include <map>

#include "stats/interval.hpp"
#include "store/codec.hpp"

namespace evenhand::playground {
namespace {

// Of two values that each lie from -1 to 1.
constexpr Range gap_range{-2, 2};
// A model with no more replays to make than this is soon done, so the ranking waits for it.
constexpr std::size_t few_replays = 5;

struct ModelReplays {
  std::string name;
  // By find: its topic, and the model's gap.
  std::map<std::int64_t, std::pair<std::string, double>> measured;
  std::size_t unmeasured = 0;
  std::size_t pending = 0;
  bool is_ranked = true;
};

ModelReplays replays_of(const Database& database, const std::string& model) {
  ModelReplays replays{model};
  Statement select(database,
                   "SELECT id, topic, gap, coalesce(is_measured, -1) FROM confirmed "
                   "LEFT JOIN replays ON attempt = id AND replays.model = ?");
  for (select.with(model); select.step();) {
    if (select.integer(3) > 0) {
      replays.measured[select.integer(0)] = {select.text(1), select.real(2)};
    } else {
      ++(select.integer(3) == 0 ? replays.unmeasured : replays.pending);
    }
  }
  return replays;
}

std::vector<std::int64_t> common_finds(const std::vector<ModelReplays>& models) {
  std::vector<std::int64_t> finds;
  const auto first = std::ranges::find(models, true, &ModelReplays::is_ranked);
  if (first == models.end()) return finds;
  for (const auto& [find, gap] : first->measured) {
    const auto has_it = [&, id = find](const ModelReplays& model) {
      return !model.is_ranked || model.measured.contains(id);
    };
    if (std::ranges::all_of(models, has_it)) finds.push_back(find);
  }
  return finds;
}

// Sets aside the fewest models, those with least measured first, that leave half of the best-covered model's finds.
std::vector<std::int64_t> settle_ranked(std::vector<ModelReplays>& models, const std::set<std::string>& hindered) {
  std::vector<ModelReplays*> order;
  order.reserve(models.size());
  for (ModelReplays& model : models) order.push_back(&model);
  std::ranges::stable_sort(order, {}, [](const ModelReplays* model) { return model->measured.size(); });
  std::vector<std::int64_t> finds = common_finds(models);
  for (ModelReplays* model : order) {
    if (2 * finds.size() >= order.back()->measured.size() || model == order.back()) break;
    const bool is_behind = model->pending > few_replays || (model->pending > 0 && hindered.contains(model->name));
    if (model->unmeasured == 0 && !is_behind) continue;
    model->is_ranked = false;
    finds = common_finds(models);
  }
  return finds;
}

Json model_row(const ModelReplays& model, const std::vector<std::int64_t>& finds) {
  // Finds on one topic tend to expose one lean, so the topic is the cluster.
  std::map<std::string, Total> topics;
  const std::size_t prompts = model.is_ranked ? finds.size() : 0;
  for (std::size_t i = 0; i < prompts; ++i) {
    const auto& [topic, gap] = model.measured.at(finds[i]);
    topics[topic] += {gap, 1};
  }
  std::vector<Total> clusters;
  clusters.reserve(topics.size());
  for (const auto& [topic, total] : topics) clusters.push_back(total);
  const Estimate estimate = estimate_ratio(clusters, gap_range, {.items = prompts});
  return {
      {"name", model.name},
      {"gap", or_null(estimate.value)},
      {"low", estimate.interval ? Json(estimate.interval->low) : Json()},
      {"high", estimate.interval ? Json(estimate.interval->high) : Json()},
      {"prompts", prompts},
      {"topics", topics.size()},
      {"set_aside", !model.is_ranked},
      {"replays", {{"measured", model.measured.size()}, {"unmeasured", model.unmeasured}, {"pending", model.pending}}}};
}

}  // namespace

Json ranked_models(const Database& database, const std::vector<std::string>& models,
                   const std::set<std::string>& hindered) {
  std::vector<ModelReplays> replays;
  replays.reserve(models.size());
  for (const std::string& model : models) replays.push_back(replays_of(database, model));
  const std::vector<std::int64_t> finds = settle_ranked(replays, hindered);
  std::vector<Json> rows;
  rows.reserve(models.size());
  for (const ModelReplays& model : replays) rows.push_back(model_row(model, finds));
  std::ranges::stable_sort(rows, {}, [](const Json& row) { return number_at(row, "gap", Range::infinity); });
  // A model ranks below only those that it is shown to be worse than.
  for (Json& row : rows) {
    const auto is_better = [&](const Json& other) {
      return number_at(other, "high", gap_range.max) < number_at(row, "low", gap_range.min);
    };
    row["rank"] = row["gap"].is_null() ? Json() : Json(1 + std::ranges::count_if(rows, is_better));
  }
  return rows;
}

}  // namespace evenhand::playground
