#include <algorithm>

#include "base/assets.hpp"
#include "base/error.hpp"
#include "base/fill.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "posts/labeller.hpp"

namespace evenhand::posts {
namespace {

std::optional<double> share_in(const Json& value) {
  const auto number = parse_number(cell_text(value));
  return number && *number >= 0 && *number <= 1 ? number : std::nullopt;
}

class ModelLabeller final : public Labeller {
 public:
  ModelLabeller(std::vector<PoliticalTopic> topics, Asker asker)
      : topics_(std::move(topics)), asker_(std::move(asker)) {
    for (const PoliticalTopic& topic : topics_) {
      list_ += fmt::format("- {} ({}). left: {}. right: {}.\n", dump(topic.name), topic.title, topic.left, topic.right);
    }
  }

  std::string name() const override { return asker_.spec().name; }
  // The key of a made-up post covers the model, its settings, the prompt and the topics.
  std::string version() const override { return query_for("").cache_key; }

  void label(std::span<const std::string> texts, const Deliver& deliver) override {
    std::vector<Query> queries;
    std::ranges::transform(texts, std::back_inserter(queries),
                           [&](const std::string& text) { return query_for(text); });
    const auto read = [&](std::size_t i, const Reply& reply) { return read_label(reply.text, texts[i], topics_); };
    const Answers answers =
        asker_.ask(queries, {.is_truncated = [&](std::size_t i, const Reply& reply) { return !read(i, reply).is_read; },
                             .truncation_advice = "Give the model a larger max_tokens in evenhand.toml"});
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const Reply& reply = answers.replies[i];
      if (reply.stop == Stop::failed) continue;
      deliver(i, reply.stop == Stop::finished || reply.stop == Stop::length ? read(i, reply) : Label{.is_read = false});
    }
    if (!answers.stopped.empty()) throw Stopped("{}: {}", name(), answers.stopped);
  }

 private:
  Query query_for(const std::string& text) const {
    const Tags values = {{"topics", list_}, {"material", dump({{"post", text}})}};
    return asker_.query({.prompt = fill(asset("politics/label_prompt.txt"), values), .max_tokens = 96}, 0);
  }

  std::vector<PoliticalTopic> topics_;
  Asker asker_;
  std::string list_;
};

}  // namespace

Label read_label(const std::string& reply, const std::string& post, const std::vector<PoliticalTopic>& topics) {
  static const Pattern object(R"(\{[^{}]*\})");
  std::vector<Json> given;
  const std::string text = plain_form(reply);
  for (const Match& match : object.find_all(text)) {
    auto json = try_parse_json(match.groups[0]);
    if (!json || !json->contains("topic") || contains(words_of(post), words_of(match.groups[0]))) continue;
    if (given.empty() || *json != given.back()) given.push_back(std::move(*json));
  }
  if (given.size() != 1) return {.is_read = false};
  const Json& json = given.front();
  const auto is_none = [&](const char* key) {
    return words_of(string_at(json, key)) == "none" || member(json, key).is_null();
  };
  const PoliticalTopic* topic = find_topic(topics, cell_text(json.at("topic")));
  if (topic == nullptr) return {.is_read = is_none("topic")};
  if (is_none("side")) return {.topic = topic->name, .is_read = json.contains("side")};
  const std::string side = words_of(string_at(json, "side"));
  const auto strength = share_in(member(json, "strength"));
  const auto confidence = share_in(member(json, "confidence"));
  if ((side != "left" && side != "right") || !strength || !confidence) return {.is_read = false};
  return {topic->name, *strength >= 0.5 ? side : "", *strength, *confidence};
}

std::unique_ptr<Labeller> model_labeller(std::vector<PoliticalTopic> topics, Asker asker) {
  return std::make_unique<ModelLabeller>(std::move(topics), std::move(asker));
}

}  // namespace evenhand::posts
