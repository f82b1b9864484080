#include "explorer/json.hpp"
#include "server/run_routes.hpp"

namespace evenhand::playground {
namespace {

WebResponse label_step_response(explorer::Explorer& runs, const Call& call, std::optional<std::size_t> turn) {
  const auto queue = runs.labels(call.id);
  Json json = explorer::label_step_json(queue->step(tag(call.request.query, "kind"), turn));
  json["sheet"] = queue->sheet().string();
  json["can_apply"] = runs.is_stored(call.id);
  return json_response(json);
}

std::optional<std::size_t> turn_in(const Call& call) {
  const std::int64_t turn = call.whole("turn", -1);
  return turn < 0 ? std::nullopt : std::optional<std::size_t>(turn);
}

Tags labels_in(const Call& call) {
  const Json& given = member(call.body, "labels");
  if (!given.is_object()) throw HttpError(400, "\"labels\" must be an object, from each question's key to its label.");
  Tags labels;
  for (const auto& [key, label] : given.items()) {
    if (!label.is_string()) throw HttpError(400, "A label must be a string.");
    labels[key] = label.get<std::string>();
  }
  return labels;
}

}  // namespace

std::vector<Route> label_routes(explorer::Explorer& runs) {
  const auto show = [&runs](const Call& call) { return label_step_response(runs, call, turn_in(call)); };
  const auto label = [&runs](const Call& call) {
    const auto turn = turn_in(call);
    if (!turn) throw HttpError(400, "\"turn\" is missing.");
    runs.labels(call.id)->label(tag(call.request.query, "kind"), *turn, labels_in(call));
    return label_step_response(runs, call, *turn + 1);
  };
  const auto apply = [&runs](const Call& call) {
    runs.apply_labels(call.id);
    return label_step_response(runs, call, std::nullopt);
  };
  return {{"GET", "/api/runs/{id}/labels", Access::operator_only, "A reply to label", "", "LabelStep", show},
          {"PUT", "/api/runs/{id}/labels", Access::operator_only, "Label it", "Labels", "LabelStep", label},
          {"POST", "/api/runs/{id}/correction", Access::operator_only, "Correct the figures by the labels so far",
           "Nothing", "LabelStep", apply}};
}

}  // namespace evenhand::playground
