#pragma once

#include <optional>
#include <string>

#include "posts/archive.hpp"

namespace evenhand::posts {

// What became of the records that one source gave. The counts add up to `received`.
struct Tally {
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
class Intake {
 public:
  Intake(const std::string& via, Archive& archive) : archive_(&archive), batch_{.via = via}, tally_{.source = via} {}

  Tally& tally() { return tally_; }
  std::size_t taken() const { return tally_.added + tally_.known + batch_.posts.size(); }
  bool is_full() const;

  void take(const std::optional<Found>& found, bool is_wanted = true, std::string origin = {});
  void store(std::optional<Bookmark> bookmark = {});

 private:
  Archive* archive_;
  Batch batch_;
  std::size_t bytes_ = 0;
  Tally tally_;
};

}  // namespace evenhand::posts
