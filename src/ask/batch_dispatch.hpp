#pragma once

#include <span>

#include "ask/dispatch.hpp"

namespace evenhand {

struct BatchOptions {
  // If not, it only waits for the batches that already hold some of the jobs, and asks the others directly.
  bool may_send = true;
  // Whether to ask one job directly before a batch is sent. A wrong name or a refused setting then shows at once, and
  // not hours later.
  bool tries_one_first = true;
};

struct DispatchedInBatches {
  Dispatched dispatched;
  bool has_tried_one = false;
};

// As `dispatch`, through the batch API of a generator that has one. It takes up the batches that earlier commands left
// open. `options` has the prices of direct requests, and neither `more` nor `on_end`.
DispatchedInBatches dispatch_in_batches(const Context& context, AskClock& clock, std::span<const PendingRequest> jobs,
                                        Generator& generator, Store& store, Budget& budget,
                                        const DispatchOptions& options, const BatchOptions& batches);

}  // namespace evenhand
