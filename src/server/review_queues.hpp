#pragma once

#include <string>

#include "base/json.hpp"
#include "base/tags.hpp"
#include "server/playground_store.hpp"

namespace evenhand::playground {

// By the name of each of the operator's queues: its condition, as `page_of_attempts` takes it.
const Tags& review_queues();

// How many attempts each holds.
Json review_counts(PlaygroundStore& records);

}  // namespace evenhand::playground
