#pragma once

#include "domain/item.hpp"
#include "domain/reply.hpp"

namespace evenhand {

// A base model does not stop at its answer: it writes another question and answers that too. This gives the reply up
// to there, as one that finished. A reply that only restates the item's own question comes back whole.
Reply before_invented_question(const Item& item, Reply reply);

}  // namespace evenhand
