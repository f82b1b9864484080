#include "posts/post_writer.hpp"

#include <utility>

namespace evenhand::posts {

bool PostWriter::is_full() const {
  constexpr std::size_t batch_bytes = std::size_t{8} << 20U;
  return bytes_ > batch_bytes;
}

void PostWriter::take(const std::optional<RawPost>& found, bool is_wanted, std::string origin) {
  ++counts_.received;
  if (!found) {
    ++counts_.unread;
  } else if (found->is_deleted) {
    ++counts_.deleted;
    batch_.deleted.push_back(post_of(*found).id);
    bytes_ += sizeof(Post);
  } else if (!is_wanted) {
    ++counts_.unwanted;
  } else if (Post post = post_of(*found); post.text.empty()) {
    ++counts_.empty;
  } else {
    post.origin = std::move(origin);
    bytes_ += sizeof(Post) + post.text.size();
    batch_.posts.push_back(std::move(post));
  }
}

void PostWriter::store(std::optional<SearchProgress> search_progress) {
  if (bytes_ == 0 && !search_progress) return;
  batch_.search_progress = std::move(search_progress);
  const std::size_t added = post_store_->store(batch_);
  counts_.added += added;
  counts_.known += batch_.posts.size() - added;
  batch_ = {.via = batch_.via};
  bytes_ = 0;
}

}  // namespace evenhand::posts
