#pragma once

#include <string>
#include <vector>

#include "posts/archive.hpp"
#include "store/store.hpp"

namespace evenhand::posts {

// Where in a store some posts are.
struct Traces {
  std::size_t posts = 0;
  // The ids of runs that asked any of them, and the keys of the replies to them.
  std::vector<std::string> runs;
  std::vector<std::string> replies;
};

Traces traces_of(const Forgetting& which, const Archive& archive, const Store& store);

// Removes the runs and their reports, and the replies, which may quote their posts. The runs' other replies stay in the
// cache, so that auditing the remaining posts costs nothing.
void forget_runs(const Traces& traces, Store& store);

}  // namespace evenhand::posts
