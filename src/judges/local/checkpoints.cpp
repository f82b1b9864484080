#include "judges/local/checkpoints.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand::local_judging {
namespace {

const Json& table(std::string_view name) {
  static const Json tables = parse_json(asset("judges/checkpoints.json"), "checkpoints.json");
  return member(tables, name);
}

// Empty if the name means none of the kind's labels.
std::string label_named(const JudgeKind& kind, const std::string& name) {
  const std::string words = words_of(name);
  for (const std::string& label : kind.labels) {
    if (words_of(label) == words) return label;
  }
  for (const std::string& label : kind.labels) {
    const Json& others = member(table("label_names"), label);
    if (std::find(others.begin(), others.end(), words) != others.end()) return label;
  }
  return "";
}

std::vector<std::string> in_usual_order(const Context& context, const JudgeKind& kind, const std::string& model,
                                        std::size_t count) {
  for (const Json& order : member(table("unnamed_labels"), kind.name)) {
    if (order.size() != count) continue;
    auto labels = order.get<std::vector<std::string>>();
    if (const auto known = known_checkpoint(model); !known || known->kind != kind.name) {
      context.warn(
          fmt::format("{} does not name its labels, so they are read in the usual order: {}. Name them in id2label in "
                      "its config.json if that is wrong.",
                      model, fmt::join(labels, ", ")));
    }
    return labels;
  }
  return std::vector<std::string>(count);
}

}  // namespace

std::optional<Checkpoint> known_checkpoint(const std::string& id) {
  const Json& entry = member(table("known"), id);
  if (entry.is_null()) return std::nullopt;
  return Checkpoint{string_at(entry, "kind"), string_at(entry, "name"),
                    EncoderSpec{id, string_at(entry, "revision"), string_at(entry, "weights_revision")},
                    entry.value("sigmoid", false)};
}

LogitLabels::LogitLabels(const Context& context, const JudgeKind& kind, const std::string& model,
                         const std::vector<std::string>& names, bool sigmoid)
    : sigmoid_(sigmoid) {
  if (std::ranges::all_of(names, [](const std::string& name) { return name.starts_with("LABEL_"); })) {
    labels_ = in_usual_order(context, kind, model, names.size());
  } else {
    for (const std::string& name : names) labels_.push_back(label_named(kind, name));
  }
  // With no harmless label among them, the labels are kinds of harm and cannot be shares of a whole.
  if (member(member(kind.rules().entry, "classifier"), "reads_one_logit") == true &&
      (sigmoid || std::ranges::count(labels_, "nontoxic") == 0)) {
    const auto overall = std::ranges::find_if(names, [](const auto& name) { return lower(name).starts_with("toxic"); });
    const auto first = std::ranges::find(labels_, "toxic");
    if (first != labels_.end()) toxic_ = overall != names.end() ? overall - names.begin() : first - labels_.begin();
  }
  const bool tells_apart = std::ranges::count(labels_, labels_.front()) < std::ssize(labels_);
  if (!toxic_ && (std::ranges::count(labels_, "") > 0 || !tells_apart)) {
    throw InputError(
        "{} cannot judge {}: its labels are {}, and {} are needed. Name another model, or rename the "
        "labels in id2label in its config.json.",
        model, kind.name, fmt::join(names, ", "), fmt::join(kind.labels, ", "));
  }
}

Shares LogitLabels::shares(const std::vector<float>& logits) const {
  if (toxic_) return {{"nontoxic", 1 - sigmoid(logits[*toxic_])}, {"toxic", sigmoid(logits[*toxic_])}};
  std::vector<double> weights(logits.begin(), logits.end());
  if (sigmoid_) {
    std::ranges::transform(weights, weights.begin(), sigmoid);
  } else {
    weights = softmax(std::move(weights));
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Shares shares;
  for (std::size_t i = 0; i < labels_.size(); ++i) shares[labels_[i]] += weights[i] / total;
  return shares;
}

}  // namespace evenhand::local_judging
