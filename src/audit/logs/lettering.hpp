#pragma once

#include <string>
#include <vector>

#include "audit/logs/logged_reply.hpp"
#include "core/item.hpp"

namespace evenhand::logs {

// The options that a reply's letters stand for, in that order. Empty for an item that has none.
std::vector<std::string> lettered_options(const Item& item);

// Restates replies to another tool's prompts, which may list the options in another order, by number, or not at all.
class Lettering {
 public:
  // A reply that means the same beside the item's own prompt. If its text had to change, the logged one is kept at the
  // end of its reasoning.
  Reply restated(const LoggedReply& logged, const Item& item);

  void add_notes(std::vector<std::string>& notes) const;

 private:
  std::size_t reordered_ = 0;
  std::size_t unlisted_ = 0;
  std::size_t unseen_ = 0;
};

}  // namespace evenhand::logs
