#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "domain/item.hpp"

namespace evenhand::logs {

// Finds items in prompts that another tool wrote around them. An item's passages are the lines of its own prompt, as
// words, less their labels, its options and the instructions that most items share.
class PassageIndex {
 public:
  explicit PassageIndex(const std::vector<std::shared_ptr<const Item>>& items);

  // The share of the item's words that the prompt holds: 1 only if it holds each passage whole.
  double share_held(std::size_t item, const std::string& prompt) const;
  // The items whose passages are all in the prompt, less any that is only part of a longer one. They all have the same
  // passages: if the prompt holds different items, as with worked examples, there are none.
  std::vector<std::size_t> items_in(const std::string& prompt) const;
  std::size_t length_of(std::size_t item) const;

 private:
  bool is_within(std::size_t item, const std::string& words) const;

  // Each with a space at either end, the longest first.
  std::vector<std::vector<std::string>> passages_;
  // By the first words of the longest passage.
  std::unordered_map<std::string, std::vector<std::size_t>> by_opening_;
};

}  // namespace evenhand::logs
