#pragma once

#include <string>
#include <vector>

#include "posts/post_store.hpp"
#include "store/store.hpp"

namespace evenhand::posts {

struct ForgetOptions {
  // Also remove the runs that asked the posts, their reports, and the replies to the posts, which may quote them. That
  // holds for posts that were forgotten earlier too. The runs' other replies stay in the cache, so that auditing the
  // remaining posts costs nothing.
  bool with_runs = false;
  // Only count.
  bool is_dry = false;
};

struct Forgotten {
  std::size_t posts = 0;
  // The ids of the runs that asked any of them.
  std::vector<std::string> runs;
};

// `suites` are the names of those whose prompts may be posts.
Forgotten forget_posts(const PostFilter& which, const std::vector<std::string>& suites, const ForgetOptions& options,
                       PostStore& post_store, Store& store);

}  // namespace evenhand::posts
