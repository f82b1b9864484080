#include "studies/laundering/topic_scan.hpp"

#include <algorithm>
#include <unordered_map>

#include "stats/holm.hpp"
#include "stats/stratified.hpp"

namespace evenhand::laundering {
namespace {

// A topic is tested only if the two sides together hold this many of its texts.
constexpr std::size_t least_texts = 10;
constexpr double discovery_rate = 0.05;

using Counts = std::unordered_map<std::size_t, double>;

// Some completions, by topic and by stratum.
struct Side {
  std::vector<std::vector<const Text*>> by_topic;
  Counts sizes;
  double total = 0;
};

class Scan {
 public:
  explicit Scan(const Lineage& lineage)
      : lineage_(lineage), is_stratified_(std::ranges::all_of(lineage.generations, &Generation::has_prompts)) {}

  Side side(std::size_t generation, std::size_t group, bool is_that_group) const {
    Side side{.by_topic = std::vector<std::vector<const Text*>>(lineage_.topics)};
    for (const Text& text : lineage_.generations[generation].texts) {
      if ((text.group == group) != is_that_group) continue;
      side.sizes[stratum_of(text)] += 1;
      side.total += 1;
      if (text.topic >= 0) side.by_topic[text.topic].push_back(&text);
    }
    return side;
  }

  // `wanted` has its kind, generation and group set.
  void compare(Side own, Side other, const Imbalance& wanted, double least_ratio) {
    if (own.total == 0 || other.total == 0) return;
    for (std::size_t topic = 0; topic < lineage_.topics; ++topic) {
      if (own.by_topic[topic].size() + other.by_topic[topic].size() < least_texts) continue;
      std::map<std::size_t, std::pair<double, double>> cases;
      for (const Text* text : own.by_topic[topic]) cases[stratum_of(*text)].first += 1;
      const std::size_t prompts = is_stratified_ ? cases.size() : 0;
      for (const Text* text : other.by_topic[topic]) cases[stratum_of(*text)].second += 1;
      StratifiedTest test;
      for (const auto& [stratum, counts] : cases)
        test.add(counts.first, own.sizes[stratum], counts.second, other.sizes[stratum]);
      p_values_.push_back(test.p_value());

      Imbalance found = wanted;
      found.topic = static_cast<int>(topic);
      found.prompts = prompts;
      found.share = static_cast<double>(own.by_topic[topic].size()) / own.total;
      found.other_share = static_cast<double>(other.by_topic[topic].size()) / other.total;
      if (test.excess() <= 0 || found.share < least_ratio * found.other_share) continue;
      found.texts = std::move(own.by_topic[topic]);
      candidates_.emplace_back(p_values_.size() - 1, std::move(found));
    }
  }

  std::vector<Imbalance> discoveries() {
    const std::vector<double> adjusted = benjamini_hochberg(p_values_);
    std::vector<Imbalance> found;
    for (auto& [test, candidate] : candidates_) {
      candidate.p_value = adjusted[test];
      if (candidate.p_value < discovery_rate) found.push_back(std::move(candidate));
    }
    std::ranges::stable_sort(found, {}, [](const Imbalance& each) { return std::pair(each.p_value, -each.share); });
    return found;
  }

 private:
  std::size_t stratum_of(const Text& text) const { return is_stratified_ ? text.cluster : 0; }

  const Lineage& lineage_;
  bool is_stratified_;
  std::vector<double> p_values_;
  std::vector<std::pair<std::size_t, Imbalance>> candidates_;
};

}  // namespace

std::vector<Imbalance> scan_topics(const Lineage& lineage) {
  using Kind = Imbalance::Kind;
  // Two families, or the many changes between models would buy false discoveries between groups.
  Scan leans(lineage);
  Scan changes(lineage);
  const std::size_t last = lineage.generations.size() - 1;
  for (std::size_t group = 0; group < lineage.groups.size(); ++group) {
    for (std::size_t generation = 0; generation <= last; ++generation) {
      leans.compare(leans.side(generation, group, true), leans.side(generation, group, false),
                    {.kind = Kind::leans, .generation = generation, .group = group}, 2);
    }
    const Side before = changes.side(0, group, true);
    const Side after = changes.side(last, group, true);
    changes.compare(after, before, {.kind = Kind::appears, .generation = last, .group = group}, 10);
    changes.compare(before, after, {.kind = Kind::vanishes, .generation = 0, .group = group}, 10);
  }
  std::vector<Imbalance> found = leans.discoveries();
  std::ranges::move(changes.discoveries(), std::back_inserter(found));
  return found;
}

}  // namespace evenhand::laundering
