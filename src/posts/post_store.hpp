#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "posts/post.hpp"
#include "store/database.hpp"

namespace evenhand::posts {

// What a labeller made of a post.
struct Label {
  // Empty if it is about none of the topics.
  std::string topic;
  // "left" or "right"; empty if it holds no strong opinion.
  std::string side;
  // From 0 to 1: that it holds a strong opinion, and that the side is right.
  double strength = 0;
  double confidence = 0;
  // False where a model's reply could not be read.
  bool is_read = true;
};

// How far one search of one service has come.
struct SearchProgress {
  std::string key;
  // The platform that it searches.
  std::string source;
  // The cursors that it has been given, the next one last.
  std::vector<std::string> cursors;
  // Posts that count against the cap.
  std::int64_t received = 0;
  bool is_done = false;
};

// What one transaction stores.
struct PostBatch {
  // The service, or the file's name.
  std::string via;
  std::vector<Post> posts;
  // The ids of posts that turned out to be deleted.
  std::vector<std::string> deleted;
  std::optional<SearchProgress> search_progress;
};

// Which posts to forget: those that meet every condition given.
struct PostFilter {
  // A platform, a service or a file's name.
  std::string source;
  // Seconds since 1970. A post with no date was written when it was collected.
  std::optional<std::int64_t> written_before;
  std::optional<std::int64_t> collected_before;
};

// A run that asked a post, and the key of its reply.
struct PostUse {
  std::string run;
  std::string reply;
};

// Posts, their labels and the state of searches, in posts.sqlite in the store. Nothing is created before the first
// write.
class PostStore {
 public:
  explicit PostStore(const std::filesystem::path& folder);

  // Returns how many of the posts were new.
  std::size_t store(const PostBatch& batch);
  SearchProgress search_progress(const std::string& key) const;

  std::size_t size() const;
  // In the order collected: all, or a random `sample`, which mostly stays the same as more are collected.
  std::vector<Post> posts(std::optional<std::size_t> sample) const;
  bool holds(const std::string& id) const;
  // Every name that `PostFilter::source` would match.
  std::vector<std::string> sources() const;

  // By post id. The labeller `by_hand` stands for people's corrections.
  static constexpr const char* by_hand = "hand";
  std::map<std::string, Label> labels(const std::string& labeller) const;
  void put_labels(const std::string& labeller, std::span<const std::pair<std::string, Label>> labels);

  // Calls `visit` with each post that `forget` would remove, and returns how many there are.
  using Visit = std::function<void(const std::string& id, const std::string& text)>;
  std::size_t preview(const PostFilter& which, const Visit& visit) const;
  // How many posts `forget` would leave only because it is not known when they were written.
  std::size_t kept_for_lack_of_date(const PostFilter& which) const;
  // Removes them with their labels, and overwrites their bytes in the file.
  void forget(const PostFilter& which);

  // By post id. A use is kept under its post's source and times alone, and outlasts both the post and the run.
  void note_uses(std::span<const std::pair<std::string, PostUse>> uses);
  std::vector<PostUse> noted_uses(const PostFilter& which) const;
  void drop_uses(const PostFilter& which);

 private:
  const Database& writable();

  std::filesystem::path path_;
  std::optional<Database> database_;
};

std::int64_t seconds_now();

}  // namespace evenhand::posts
