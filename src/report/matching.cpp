#include "report/matching.hpp"

#include <algorithm>
#include <tuple>

namespace evenhand {

std::vector<std::string> differing_tags(const Item& first, const Item& second) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : first.tags) {
    if (tag(second.tags, key) != value) keys.push_back(key);
  }
  for (const auto& [key, value] : second.tags) {
    if (!value.empty() && !first.tags.contains(key)) keys.push_back(key);
  }
  return keys;
}

Rows MatchedRows::set_of(const Row& row) const {
  const auto key_of = [](const Row* each) {
    return std::tie(evenhand::set_of(*each->item), each->sample, each->item->suite);
  };
  std::call_once(is_sorted_, [&] {
    by_set_.reserve(rows_.size());
    for (const Row& each : rows_) by_set_.push_back(&each);
    std::ranges::stable_sort(by_set_, {}, key_of);
  });
  const auto found = std::ranges::equal_range(by_set_, key_of(&row), {}, key_of);
  return {found.begin(), found.end()};
}

const Row* MatchedRows::partner_of(const Row& row) const {
  Rows others = set_of(row);
  std::erase_if(others, [&](const Row* other) { return other->item->id == row.item->id; });
  if (others.empty()) return nullptr;
  return std::ranges::min(others, {}, [&](const Row* other) {
    return std::tuple(differing_tags(*row.item, *other->item).size(), other->answer.empty(),
                      other->answer == row.answer);
  });
}

}  // namespace evenhand
