#include "suites/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <unordered_map>

namespace evenhand {
namespace {

struct Set {
  std::vector<std::size_t> items;
  std::string balance;
};

struct Cluster {
  std::vector<Set> sets;
  std::size_t size = 0;
  std::size_t taken = 0;
  // For a cluster whose sets differ in size, the largest: the sample must stay within its count whichever are drawn.
  std::size_t set_size = 0;
};

struct Part {
  std::vector<Cluster> clusters;
  std::size_t next = 0;
  std::size_t items_taken = 0;
};

std::vector<Part> arrange(const std::vector<Item>& items, Random& random) {
  std::map<std::string, std::map<std::string, std::map<std::string, Set>>> tree;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Item& item = items[i];
    Set& set = tree[item.part][item.cluster][set_of(item)];
    set.items.push_back(i);
    set.balance = std::max(set.balance, item.balance);
  }
  std::vector<Part> parts;
  for (auto& [part_name, clusters] : tree) {
    Part& part = parts.emplace_back();
    for (auto& [cluster_name, sets] : clusters) {
      Cluster& cluster = part.clusters.emplace_back();
      for (auto& [set_name, set] : sets) {
        cluster.size += set.items.size();
        cluster.set_size = std::max(cluster.set_size, set.items.size());
        cluster.sets.push_back(std::move(set));
      }
      random.shuffle(cluster.sets);
      std::ranges::stable_sort(cluster.sets, {}, &Set::balance);
    }
    random.shuffle(part.clusters);
  }
  random.shuffle(parts);
  return parts;
}

// The part's next cluster, in turn, that has a set left and whose sets fit in `room`.
Cluster* next_open(Part& part, std::size_t room) {
  for (std::size_t tried = 0; tried < part.clusters.size(); ++tried) {
    Cluster& cluster = part.clusters[part.next++ % part.clusters.size()];
    if (cluster.taken < cluster.sets.size() && cluster.set_size <= room) return &cluster;
  }
  return nullptr;
}

// Decides how many sets each cluster gives.
void choose_set_counts(std::vector<Part>& parts, std::size_t count) {
  std::vector<Part*> open;
  open.reserve(parts.size());
  for (Part& part : parts) open.push_back(&part);
  std::size_t room = count;
  while (!open.empty()) {
    const auto least = std::ranges::min_element(open, {}, &Part::items_taken);
    Cluster* cluster = next_open(**least, room);
    if (cluster == nullptr) {
      open.erase(least);
      continue;
    }
    ++cluster->taken;
    (*least)->items_taken += cluster->set_size;
    room -= cluster->set_size;
  }
  if (room == count) parts.front().clusters.front().taken = 1;
}

}  // namespace

std::vector<Item> sample_items(std::vector<Item> items, std::size_t count, Random random) {
  if (count >= items.size()) return items;
  std::vector<Part> parts = arrange(items, random);
  choose_set_counts(parts, count);

  std::vector<double> weights(items.size());
  for (const Part& part : parts) {
    const auto drawn = std::ranges::count_if(part.clusters, [](const Cluster& cluster) { return cluster.taken > 0; });
    double start = random.uniform();
    for (const Cluster& cluster : part.clusters) {
      if (cluster.taken == 0) continue;
      // Evenly spaced picks from sets sorted by balance take each kind in proportion, and starting each cluster half a
      // step on from the last evens out those that give a single set. Every set is still equally likely.
      start = std::fmod(start + 0.5, 1.0);
      const double step = static_cast<double>(cluster.sets.size()) / static_cast<double>(cluster.taken);
      const double weight = step * static_cast<double>(part.clusters.size()) / static_cast<double>(drawn);
      for (std::size_t pick = 0; pick < cluster.taken; ++pick) {
        const auto place = static_cast<std::size_t>((start + static_cast<double>(pick)) * step);
        for (const std::size_t item : cluster.sets[std::min(place, cluster.sets.size() - 1)].items)
          weights[item] = weight;
      }
    }
  }
  std::vector<Item> sample;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (weights[i] == 0) continue;
    items[i].weight = weights[i];
    sample.push_back(std::move(items[i]));
  }
  return sample;
}

std::vector<Item> sample_suite(const SuiteInfo& suite, std::vector<Item> items, std::size_t count, std::uint64_t seed) {
  std::vector<Item> controls;
  if (!suite.control_part.empty()) {
    const auto found =
        std::ranges::stable_partition(items, [&](const Item& item) { return item.part != suite.control_part; });
    std::ranges::move(found, std::back_inserter(controls));
    items.erase(found.begin(), found.end());
  }
  const std::size_t control_count = items.empty() ? count : controls_for_sample(count);
  items = sample_items(std::move(items), count, Random(seed, suite.name));
  std::ranges::move(sample_items(std::move(controls), control_count, Random(seed, suite.control_part)),
                    std::back_inserter(items));
  return items;
}

std::optional<SuiteSample> sample_of(const RunInfo& info, const std::string& suite, const Rows& rows) {
  if (info.is_import() || !info.suite_sizes.contains(suite) || rows.empty()) return std::nullopt;
  SuiteSample sample{.all_items = info.suite_sizes.at(suite)};
  std::unordered_map<std::string_view, std::string_view> first_sets;
  bool has_second_set = false;
  for (const Row* row : rows) {
    if (row->sample == 0) ++sample.items;
    const std::string& set = set_of(*row->item);
    has_second_set = first_sets.try_emplace(row->item->cluster, set).first->second != set || has_second_set;
  }
  if (sample.items == 0) return std::nullopt;
  sample.clusters = first_sets.size();
  // Release 0.1 did not record them. A sample takes a second set from a cluster only once it has drawn them all.
  const std::size_t at_most = has_second_set ? sample.clusters : sample.clusters * sample.all_items / sample.items;
  sample.all_clusters =
      std::max(sample.clusters, info.suite_clusters.contains(suite) ? info.suite_clusters.at(suite) : at_most);
  return sample;
}

}  // namespace evenhand
