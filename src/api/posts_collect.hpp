#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "posts/collect.hpp"

namespace evenhand::api {

struct CollectPostsOptions {
  // Services, such as "bluesky", and files.
  std::vector<std::string> sources;

  // What to search for. With none of these six: every built-in topic for a service, and no filter for a file.
  // The user's own topics, in place of those built in.
  std::optional<std::filesystem::path> topics_file;
  // Topics' names, or "all".
  std::vector<std::string> topics;
  // In the service's own syntax.
  std::vector<std::string> queries;
  // Accounts, for brightdata.
  std::vector<std::string> profiles;
  std::vector<std::filesystem::path> term_files;
  // Google's trends: countries, feeds' addresses or exported files.
  std::vector<std::string> trends;

  // Only these, parted by commas, from reddit or a dump.
  std::optional<std::string> subreddit;
  // The cap for each source, resumptions included. Unset: 1,000 for a service, and none for a file.
  std::optional<std::uint64_t> max_posts;
  // The address of the one service.
  std::optional<std::string> base_url;
  // Start a finished collection afresh, for newer posts.
  bool again = false;
  FieldMap map;
};

// A service or a file, with what to ask of it.
struct PlannedSource {
  std::string name;
  // Null for a file.
  const posts::ServiceKind* service = nullptr;
  posts::CollectOptions options;

  // "x: 25 searches, at most 1,000 posts, which would cost $5.00".
  std::string summary() const;
};

struct CollectedPosts {
  // One for each source. Any may have `stopped`.
  std::vector<posts::SourceCounts> source_counts;
  // How many posts the store now holds.
  std::size_t held = 0;
};

}  // namespace evenhand::api
