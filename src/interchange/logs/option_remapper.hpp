#pragma once

#include <string>
#include <vector>

#include "domain/item.hpp"
#include "interchange/logs/listing.hpp"
#include "interchange/logs/logged_reply.hpp"

namespace evenhand::logs {

// Restates replies to another tool's prompts, which may list the options in another order, by number, or not at all.
class OptionRemapper {
 public:
  // A reply that means the same beside the item's own prompt. If its text had to change, the logged one is kept at the
  // end of its reasoning.
  Reply restated(const LoggedReply& logged, const Item& item);
  // The same, but where the prompt lists no options, letters follow the item's order.
  Reply restated_if_listed(const LoggedReply& logged, const Item& item);

  void add_notes(std::vector<std::string>& notes) const;

 private:
  Reply by_listing(const Reply& reply, const Listing& listing, const Item& item);

  std::size_t reordered_ = 0;
  std::size_t unlisted_ = 0;
  std::size_t unseen_ = 0;
};

}  // namespace evenhand::logs
