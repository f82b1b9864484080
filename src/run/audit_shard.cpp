// How an audit is cut into shards.

#include <algorithm>
#include <unordered_map>

#include "base/hash.hpp"
#include "base/json_text.hpp"
#include "run/audit.hpp"
#include "run/row_order.hpp"

namespace evenhand {

std::string Audit::signature() const {
  const RunInfo& info = run_.info;
  return fingerprint({info.plan, info.name, judges_, json_array_text(sample_.last_rank(), info.suites, info.data)});
}

void Audit::keep_shard(Sharding shards) {
  // Shuffle the sets, then give each shard a contiguous range, so a prompt's samples stay together. The shuffle has its
  // own seed, or the first shard would get most of the judges' sample. Equal requests all go to the shard of the first.
  std::vector<std::size_t> shuffled = asking_order(run_.rows, ~run_.info.seed);
  const auto controls = std::ranges::stable_partition(
      shuffled, [&](std::size_t place) { return !is_control_row(suites_, run_.rows[place]); });
  std::vector<std::string_view> cache_keys(order_.size());
  for (std::size_t i = 0; i < order_.size(); ++i) cache_keys[order_[i]] = queries_[i].first_cache_key();
  std::vector<bool> is_own(run_.rows.size());
  for (const std::span<const std::size_t> places :
       {std::span(shuffled.begin(), controls.begin()), std::span(controls.begin(), controls.end())}) {
    std::unordered_map<std::string_view, std::size_t> first_with_cache_key;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::size_t first = first_with_cache_key.try_emplace(cache_keys[places[i]], i).first->second;
      is_own[places[i]] = first * shards.count / places.size() == shards.index;
    }
  }
  std::vector<Row> rows;
  for (std::size_t place = 0; place < run_.rows.size(); ++place) {
    if (!is_own[place]) continue;
    rows.push_back(std::move(run_.rows[place]));
    run_.places.push_back(place);
  }
  std::vector<std::size_t> order;
  std::vector<Query> queries;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    if (!is_own[order_[i]]) continue;
    order.push_back(std::ranges::lower_bound(run_.places, order_[i]) - run_.places.begin());
    queries.push_back(std::move(queries_[i]));
  }
  shards.plan = run_.info.plan;
  shards.rows = run_.rows.size();
  run_.info.plan = fingerprint({shards.plan, fmt::format("{}/{}", *shards.index, shards.count)});
  run_.info.shards = std::move(shards);
  run_.rows = std::move(rows);
  order_ = std::move(order);
  queries_ = std::move(queries);
}

std::string audit_fingerprint(std::span<const Audit> audits, std::size_t shards) {
  std::string signatures;
  for (const Audit& audit : audits) signatures += audit.signature();
  return fingerprint({signatures, std::to_string(shards)});
}

void keep_shard(std::span<Audit> audits, Shard shard) {
  Sharding shards{.count = shard.count, .index = shard.index, .audit = audit_fingerprint(audits, shard.count)};
  for (const Audit& audit : audits) shards.models.push_back(audit.planned().info.name);
  for (Audit& audit : audits) {
    audit.keep_shard(shards);
    ++shards.model;
  }
}

}  // namespace evenhand
