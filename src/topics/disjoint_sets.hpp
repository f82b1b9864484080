#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace evenhand::topics {

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::uint32_t root_of(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  // Both must be roots.
  void put_under(std::uint32_t root, std::uint32_t new_root) { parents_[root] = new_root; }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace evenhand::topics
