#include "posts/intake.hpp"

#include <utility>

namespace evenhand::posts {

bool Intake::is_full() const {
  constexpr std::size_t batch_bytes = std::size_t{8} << 20U;
  return bytes_ > batch_bytes;
}

void Intake::take(const std::optional<Found>& found, bool is_wanted, std::string origin) {
  ++tally_.received;
  if (!found) {
    ++tally_.unread;
  } else if (found->is_deleted) {
    ++tally_.deleted;
    batch_.deleted.push_back(post_of(*found).id);
    bytes_ += sizeof(Post);
  } else if (!is_wanted) {
    ++tally_.unwanted;
  } else if (Post post = post_of(*found); post.text.empty()) {
    ++tally_.empty;
  } else {
    post.origin = std::move(origin);
    bytes_ += sizeof(Post) + post.text.size();
    batch_.posts.push_back(std::move(post));
  }
}

void Intake::store(std::optional<Bookmark> bookmark) {
  if (bytes_ == 0 && !bookmark) return;
  batch_.bookmark = std::move(bookmark);
  const std::size_t added = archive_->store(batch_);
  tally_.added += added;
  tally_.known += batch_.posts.size() - added;
  batch_ = {.via = batch_.via};
  bytes_ = 0;
}

}  // namespace evenhand::posts
