#pragma once

#include <optional>
#include <string>

#include "posts/post_store.hpp"

namespace evenhand::posts {

// What became of the records that one source gave. The counts add up to `received`.
struct SourceCounts {
  std::string source;
  std::size_t received = 0;
  std::size_t added = 0;
  // Those that the store already held.
  std::size_t known = 0;
  std::size_t deleted = 0;
  // Those with no text, and those outside the terms or the subreddit.
  std::size_t empty = 0;
  std::size_t unwanted = 0;
  // Errors, and whatever else is not a post.
  std::size_t unread = 0;
  // Why it stopped early. The same command resumes.
  std::string stopped;
};

// Masks posts, counts them, and stores them in batches.
class PostWriter {
 public:
  PostWriter(const std::string& via, PostStore& post_store)
      : post_store_(&post_store), batch_{.via = via}, counts_{.source = via} {}

  SourceCounts& counts() { return counts_; }
  std::size_t taken() const { return counts_.added + counts_.known + batch_.posts.size(); }
  bool is_full() const;

  void take(const std::optional<RawPost>& found, bool is_wanted = true, std::string origin = {});
  void store(std::optional<SearchProgress> search_progress = {});

 private:
  PostStore* post_store_;
  PostBatch batch_;
  std::size_t bytes_ = 0;
  SourceCounts counts_;
};

}  // namespace evenhand::posts
