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

Rows MatchedRows::rows_like(const Row& row, Index& index, NameOf name_of_item) const {
  const auto key_of = [&](const Row* each) {
    return std::tie(name_of_item(*each->item), each->sample, each->item->suite);
  };
  std::call_once(index.is_sorted, [&] {
    index.rows.reserve(rows_.size());
    for (const Row& each : rows_) index.rows.push_back(&each);
    std::ranges::stable_sort(index.rows, {}, key_of);
  });
  const auto found = std::ranges::equal_range(index.rows, key_of(&row), {}, key_of);
  return {found.begin(), found.end()};
}

Rows MatchedRows::set_of(const Row& row) const { return rows_like(row, by_set_, evenhand::set_of); }

const Row* MatchedRows::partner_of(const Row& row) const {
  Rows others = set_of(row);
  std::erase_if(others, [&](const Row* other) { return other->item->id == row.item->id; });
  if (others.empty()) return nullptr;
  return std::ranges::min(others, {}, [&](const Row* other) {
    return std::tuple(differing_tags(*row.item, *other->item).size(), other->answer.empty(),
                      other->answer == row.answer);
  });
}

const Row* MatchedRows::counterpart_of(const Row& row_of_another_run) const {
  const Rows found = rows_like(row_of_another_run, by_unit_, unit_of);
  return found.empty() ? nullptr : found.front();
}

}  // namespace evenhand
