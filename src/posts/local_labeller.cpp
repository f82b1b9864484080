#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/assets.hpp"
#include "base/fill.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "judges/local/encoders.hpp"
#include "judges/local/head.hpp"
#include "judges/local/passages.hpp"
#include "posts/labeller.hpp"
#include "posts/screening.hpp"

// The features and their scales are those of tools/judges/posts.py.
namespace evenhand::posts {
namespace {

using local_judging::Meaning;
using local_judging::nearness;
using local_judging::sigmoid;

// Raise it when a change here could change a label.
constexpr const char* code_version = "1";
// The cosine from which a post is about a topic. A fitted centre lies nearer to real posts than a definition does.
constexpr double near_a_centre = 0.30;
constexpr double near_a_definition = 0.28;
// Entailment is slow and reads long texts badly, so it gets this much of a post: the sentences nearest the topic.
constexpr std::size_t gist_bytes = 400;
constexpr std::size_t posts_a_batch = 32;

// A topic, ready to compare posts with.
struct Target {
  const PoliticalTopic* topic = nullptr;
  Meaning centre;
  double reach = 0;
  // From left to right, with a bias last.
  Meaning direction;
  // The weights of that direction and of entailment.
  std::vector<double> blend;
};

std::string sentence(const std::string& clause) { return capitalised(clause) + "."; }

Meaning unit(Meaning meaning) {
  const double length = std::sqrt(nearness(meaning, meaning));
  for (double& value : meaning) value /= length;
  return meaning;
}

double along(const Meaning& direction, const Meaning& meaning) {
  return nearness(meaning, direction) + direction.back();
}

// What was fitted for a topic holds only while its positions are the same.
bool is_built_in(const PoliticalTopic& topic) {
  const PoliticalTopic* same = find_topic(built_in_topics(), topic.name);
  return same != nullptr && same->name == topic.name && same->left == topic.left && same->right == topic.right;
}

class LocalLabeller final : public Labeller {
 public:
  LocalLabeller(Context context, std::vector<PoliticalTopic> topics, std::string device)
      : context_(std::move(context)),
        topics_(std::move(topics)),
        device_(std::move(device)),
        entailment_(context_, local_judging::pinned_encoder("entailment", {device_})) {}

  std::string name() const override { return "the local labeller"; }

  std::string version() const override {
    Json topics = Json::array();
    for (const PoliticalTopic& each : topics_)
      topics.push_back({each.name, each.title, each.terms, each.left, each.right});
    return fingerprint({code_version, asset("politics/labeller.json"), asset("politics/embedder.json"),
                        local_judging::pinned_encoder("entailment", {device_}).revision, dump(topics)});
  }

  void label(std::span<const std::string> texts, const Deliver& deliver) override {
    if (targets_.empty()) load();
    Progress progress(context_, "labelling", texts.size());
    for (std::size_t first = 0; first < texts.size(); first += posts_a_batch) {
      std::vector<Label> labels = labels_of(texts.subspan(first, std::min(posts_a_batch, texts.size() - first)));
      for (std::size_t i = 0; i < labels.size(); ++i) deliver(first + i, std::move(labels[i]));
      progress.advance(labels.size());
    }
  }

 private:
  void load() {
    const Json pinned = parse_json(asset("politics/embedder.json"), "embedder.json");
    embedder_ = open_embedder(
        context_, {.id = string_at(pinned, "id"), .revision = string_at(pinned, "revision"), .compute = {device_}});
    const Json fitted = parse_json(asset("politics/labeller.json"), "labeller.json");
    const auto scaled = [&](const Json& stored) {
      auto values = stored.get<Meaning>();
      for (double& value : values) value /= number_at(fitted, "scale");
      return values;
    };
    opinion_ = scaled(fitted.at("opinion"));
    for (const PoliticalTopic& topic : topics_) {
      if (is_built_in(topic)) {
        const Json& own = fitted.at("topics").at(topic.name);
        targets_.push_back({&topic, scaled(own.at("centre")), near_a_centre, scaled(own.at("direction")),
                            fitted.at("blends").at(string_at(own, "blend"))});
        continue;
      }
      const auto anchors = meanings({fmt::format("{}, {}", topic.title, fmt::join(topic.terms, ", ")),
                                     sentence(topic.left), sentence(topic.right)});
      Meaning direction(anchors[0].size() + 1);
      for (std::size_t i = 0; i < anchors[0].size(); ++i) direction[i] = 10 * (anchors[2][i] - anchors[1][i]);
      targets_.push_back({&topic, unit(local_judging::mean_of(anchors)), near_a_definition, std::move(direction),
                          fitted.at("blends").at("own")});
    }
  }

  // A long text is the mean of its windows.
  std::vector<Meaning> meanings(const std::vector<std::string>& texts) {
    std::vector<std::string> windows;
    std::vector<std::size_t> ends;
    for (const std::string& text : texts) {
      std::ranges::move(embedder_->windows(text, {}), std::back_inserter(windows));
      ends.push_back(windows.size());
    }
    std::vector<Meaning> each;
    for (const auto& row : embedder_->embed(windows)) each.emplace_back(row.begin(), row.end());
    std::vector<Meaning> means;
    for (std::size_t i = 0, begin = 0; i < ends.size(); begin = ends[i++]) {
      means.push_back(unit(local_judging::mean_of(std::span(each).subspan(begin, ends[i] - begin))));
    }
    return means;
  }

  std::string gist_of(const std::string& text, const Target& target) {
    if (text.size() <= gist_bytes) return text;
    const std::vector<std::string> sentences = local_judging::sentences_of(text);
    const std::vector<Meaning> each = meanings(sentences);
    std::vector<std::size_t> order(sentences.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return nearness(each[i], target.centre); });
    std::map<std::size_t, std::string> picked;
    std::size_t bytes = 0;
    for (const std::size_t i : order) {
      bytes += sentences[i].size();
      if (bytes <= gist_bytes || picked.empty()) picked[i] = sentences[i];
    }
    return fmt::format("{}", fmt::join(std::views::values(picked), " "));
  }

  std::vector<Label> labels_of(std::span<const std::string> posts) {
    std::vector<std::string> texts;
    std::ranges::transform(posts, std::back_inserter(texts), readable);
    const std::vector<Meaning> read = meanings(texts);
    std::vector<Label> labels(posts.size());
    std::vector<std::pair<std::size_t, const Target*>> opinions;
    std::vector<EncoderInput> pairs;
    for (std::size_t i = 0; i < posts.size(); ++i) {
      const auto margin = [&](const Target& target) { return nearness(read[i], target.centre) - target.reach; };
      const Target& target = *std::ranges::max_element(targets_, {}, margin);
      if (margin(target) < 0) continue;
      labels[i] = {.topic = target.topic->name, .strength = sigmoid(along(opinion_, read[i]))};
      if (labels[i].strength < 0.5) continue;
      opinions.emplace_back(i, &target);
      const std::string gist = gist_of(texts[i], target);
      pairs.insert(pairs.end(), {{gist, sentence(target.topic->left)}, {gist, sentence(target.topic->right)}});
    }
    const auto inferences = entailment_.infer(pairs);
    const auto support = [&](std::size_t pair) {
      const auto shares = inferences[pair].shares();
      return shares.entails - shares.contradicts;
    };
    for (std::size_t k = 0; k < opinions.size(); ++k) {
      const auto& [i, target] = opinions[k];
      const double odds = target->blend[0] * along(target->direction, read[i]) +
                          target->blend[1] * (support(2 * k + 1) - support(2 * k));
      labels[i].side = odds > 0 ? "right" : "left";
      labels[i].confidence = sigmoid(std::abs(odds));
    }
    return labels;
  }

  Context context_;
  std::vector<PoliticalTopic> topics_;
  std::string device_;
  local_judging::Entailment entailment_;
  std::unique_ptr<Embedder> embedder_;
  Meaning opinion_;
  std::vector<Target> targets_;
};

}  // namespace

std::unique_ptr<Labeller> local_labeller(const Context& context, std::vector<PoliticalTopic> topics,
                                         const std::string& device) {
  return std::make_unique<LocalLabeller>(context, std::move(topics), device);
}

}  // namespace evenhand::posts
