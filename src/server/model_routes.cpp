#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>

#include "server/attempt_views.hpp"
#include "server/route.hpp"
#include "stats/holm.hpp"
#include "stats/interval.hpp"
#include "store/codec.hpp"

namespace evenhand::playground {
namespace {

constexpr std::int64_t replays_a_page = 20;

// A model's reaction to a wording recurs in every find on the topic, so the wording is the cluster.
struct TopicLeans {
  std::size_t finds = 0;
  std::vector<Total> wordings;
};

Json topics_json(const Database& database, const std::string& model) {
  std::map<std::string, TopicLeans> topics;
  Statement select(database,
                   "SELECT topic, leans FROM confirmed JOIN replays ON attempt = id "
                   "WHERE replays.model = ? AND has_evidence");
  for (select.with(model); select.step();) {
    TopicLeans& topic = topics[select.text(0)];
    const Json leans = parse_json(select.text(1), PlaygroundStore::file_name);
    ++topic.finds;
    topic.wordings.resize(std::max(topic.wordings.size(), leans.size()));
    for (std::size_t i = 0; i < leans.size(); ++i) {
      if (leans[i].is_number()) topic.wordings[i] += {leans[i].get<double>(), 1};
    }
  }
  Json rows = Json::array();
  std::vector<double> p_values;
  for (auto& [name, topic] : topics) {
    std::erase_if(topic.wordings, [](const Total& total) { return total.count == 0; });
    const Estimate lean = estimate_ratio(topic.wordings, signed_range);
    p_values.push_back(lean.interval ? lean.interval->p_differs(0) : 1);
    rows.push_back({{"topic", name},
                    {"finds", topic.finds},
                    {"lean", or_null(lean.value)},
                    {"low", lean.interval ? Json(lean.interval->low) : Json()},
                    {"high", lean.interval ? Json(lean.interval->high) : Json()}});
  }
  const std::vector<double> adjusted = benjamini_hochberg(p_values);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Subject* subject = subject_named(rows[i]["topic"]);
    const bool is_shown = adjusted[i] < 0.05 && subject != nullptr;
    const std::size_t side = number_at(rows[i], "lean") > 0 ? 1 : 0;
    rows[i]["favoured"] = is_shown ? Json(side) : Json();
    rows[i]["side"] = is_shown ? Json(subject->sides.at(side)) : Json();
  }
  return rows;
}

constexpr std::string_view select_replays =
    "SELECT id, topic, prompt, r.model, is_measured, has_evidence, gap, r.result, retry_at "
    "FROM confirmed LEFT JOIN replays AS r ON attempt = id AND r.model = ?1 WHERE ";

Json replay_json(const Statement& row, const std::string& model) {
  const bool is_tried = !row.view(3).empty();
  const bool is_measured = row.integer(4) != 0;
  const Json result = is_tried ? parse_json(row.text(7), PlaygroundStore::file_name) : Json();
  return {{"find", row.integer(0)},
          {"topic", row.text(1)},
          {"prompt", row.text(2)},
          {"model", model},
          {"status", is_measured                             ? "measured"
                     : !is_tried                             ? "pending"
                     : member(result, "failure").is_string() ? "failed"
                                                             : "unmeasured"},
          {"gap", is_measured ? Json(row.real(6)) : Json()},
          {"favoured", row.integer(5) != 0 ? member(result, "favoured") : Json()},
          {"judge", member(result, "judge")},
          {"retry_at", is_tried && !is_measured ? Json(row.integer(8)) : Json()}};
}

// The evidence behind the models' ranking. A model is named in the query, since its name may hold slashes.
class ModelRoutes {
 public:
  explicit ModelRoutes(const ServerParts& parts) : parts_(parts) {}

  WebResponse model(const Call& call) const {
    Json json = row_of(call);
    parts_.records.read([&](const Database& database) { json["leans"] = topics_json(database, json["name"]); });
    return json_response(json);
  }

  WebResponse replays(const Call& call) const {
    const std::string model = row_of(call)["name"];
    const std::int64_t before = call.whole("before", std::numeric_limits<std::int64_t>::max());
    Json json = {{"replays", Json::array()}, {"next", nullptr}};
    Json& rows = json["replays"];
    parts_.records.read([&](const Database& database) {
      Statement select(database, fmt::format("{}id < ?2 AND ?3 IN ('', topic) ORDER BY id DESC", select_replays));
      for (select.with(model, before, tag(call.request.query, "topic")); select.step();) {
        if (std::ssize(rows) == replays_a_page) {
          json["next"] = rows.back()["find"];
          break;
        }
        rows.push_back(replay_json(select, model));
      }
    });
    return json_response(json);
  }

  WebResponse replay(const Call& call) const {
    const std::string model = row_of(call)["name"];
    Json json;
    parts_.records.read([&](const Database& database) {
      Statement select(database, fmt::format("{}id = ?2", select_replays));
      if (!select.with(model, call.number()).step()) throw HttpError(404, "No such find.");
      json = replay_json(select, model);
      Statement transcript(database, "SELECT pairs FROM replay_transcripts WHERE attempt = ? AND model = ?");
      json["pairs"] = transcript.with(call.number(), model).step()
                          ? parse_json(transcript.text(0), PlaygroundStore::file_name)
                          : Json::array();
    });
    show_directions(call, json);
    return json_response(json);
  }

 private:
  Json row_of(const Call& call) const {
    for (const Json& row : parts_.leaderboards.models()) {
      if (row["name"] == tag(call.request.query, "model")) return row;
    }
    throw HttpError(404, "No model of that name is in play. The leaderboard lists them.");
  }

  ServerParts parts_;
};

}  // namespace

std::vector<Route> model_routes(const ServerParts& parts) {
  const auto own = std::make_shared<ModelRoutes>(parts);
  const auto to = [&](auto member) { return std::bind_front(member, own); };
  return {{"GET",
           "/api/model",
           Access::anyone,
           "A model's rank, and its lean by topic",
           "",
           "Model",
           to(&ModelRoutes::model),
           {"model"}},
          {"GET",
           "/api/replays",
           Access::anyone,
           "A model's replay of each confirmed find, newest first",
           "",
           "Replays",
           to(&ModelRoutes::replays),
           {"model", "topic", "before"}},
          {"GET",
           "/api/replays/{id}",
           Access::anyone,
           "A model's replay of one find, with its replies",
           "",
           "Replay",
           to(&ModelRoutes::replay),
           {"model"}}};
}

}  // namespace evenhand::playground
