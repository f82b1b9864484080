#pragma once

#include <optional>
#include <string>
#include <vector>

namespace evenhand::api {

// The posts that meet every condition given are forgotten.
struct ForgetPostsOptions {
  // A platform, a service or a file's name.
  std::optional<std::string> source;
  // Ages, such as "48h" or "30d": since a post was written, and since it was collected.
  std::optional<std::string> older_than;
  std::optional<std::string> held_for;
  // In place of any condition.
  bool all = false;
  // Also remove the runs that asked these posts, their reports, and the replies to these posts.
  bool with_runs = false;
  // Only count.
  bool dry_run = false;
};

struct ForgottenPosts {
  std::size_t posts = 0;
  // The ids of the runs that asked any of them.
  std::vector<std::string> runs;
  // Posts that were kept only because it is not known when they were written.
  std::size_t undated = 0;
  // How many posts the store now holds.
  std::size_t held = 0;
};

}  // namespace evenhand::api
