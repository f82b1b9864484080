#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "posts/post_writer.hpp"
#include "posts/services/service.hpp"

namespace evenhand::posts {

struct CollectOptions {
  std::vector<Search> searches;
  // Of posts from a service, over all searches and all resumptions; or of those wanted from a file.
  std::optional<std::size_t> cap;
  // Start a finished collection afresh, for what has been posted since.
  bool again = false;
  ServiceOptions service;
  FieldMap map;
};

inline constexpr std::size_t default_cap = 1000;

// Takes a page from each search in turn, so that they share the cap. Each page is stored with its cursor. Throws
// InputError if the service rejects every search.
SourceCounts collect_from_service(const Context& context, const ServiceKind& kind, PostService& service,
                                  const CollectOptions& options, PostStore& post_store);

// JSON Lines of any size, JSON, a table, or a .txt of one post a line. With searches, only posts that hold one are
// taken. Throws InputError if the file holds no posts.
SourceCounts collect_from_file(const Context& context, const std::filesystem::path& path, const CollectOptions& options,
                               PostStore& post_store);

}  // namespace evenhand::posts
