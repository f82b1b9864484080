#include "posts/forget.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/files.hpp"
#include "base/text.hpp"
#include "store/erase.hpp"

namespace evenhand::posts {

namespace {

// By the words of the post, since a spreadsheet may have changed its line ends.
using UsesByWords = std::unordered_map<std::string, std::vector<PostUse>>;

UsesByWords uses_in(const Store& store, const std::vector<RunInfo>& runs, const std::vector<std::string>& suites) {
  UsesByWords uses;
  for (const RunInfo& info : runs) {
    if (std::ranges::find_first_of(info.suites, suites) == info.suites.end()) continue;
    for (const Row& row : store.load_run(info.id).rows)
      uses[words_of(row.item->prompt)].push_back({info.id, row.cache_key});
  }
  return uses;
}

struct Matches {
  std::size_t posts = 0;
  // By post id.
  std::vector<std::pair<std::string, PostUse>> uses;
};

Matches matches_of(const PostFilter& which, const PostStore& post_store, const UsesByWords& uses) {
  Matches matches;
  matches.posts = post_store.preview(which, [&](const std::string& id, const std::string& text) {
    const auto found = uses.empty() ? uses.end() : uses.find(words_of(text));
    if (found == uses.end()) return;
    for (const PostUse& use : found->second) matches.uses.emplace_back(id, use);
  });
  return matches;
}

void remove_runs(const std::vector<std::string>& ids, Store& store) {
  if (ids.empty()) return;
  // A report of several runs is not always named for them, but it always names them.
  std::error_code none;
  for (const auto& report : std::filesystem::directory_iterator(store.folder() / "reports", none)) {
    const std::string page = report.is_regular_file() ? read_file(report.path()) : "";
    if (std::ranges::any_of(ids, [&](const std::string& id) { return contains(page, id); }))
      std::filesystem::remove(report);
  }
  for (const std::string& id : ids) store.delete_run(id);
}

}  // namespace

Forgotten forget_posts(const PostFilter& which, const std::vector<std::string>& suites, const ForgetOptions& options,
                       PostStore& post_store, Store& store) {
  const std::vector<RunInfo> stored = store.runs();
  const UsesByWords in_runs = uses_in(store, stored, suites);
  const Matches matches = matches_of(which, post_store, in_runs);
  std::vector<PostUse> uses = post_store.noted_uses(which);
  for (const auto& [id, use] : matches.uses) uses.push_back(use);
  std::set<std::string> runs;
  std::vector<std::string> replies;
  for (const PostUse& use : uses) {
    if (std::ranges::count(stored, use.run, &RunInfo::id) > 0) runs.insert(use.run);
    replies.push_back(use.reply);
  }
  Forgotten forgotten{matches.posts, {runs.begin(), runs.end()}};
  if (options.is_dry) return forgotten;

  // Once a post or a run is gone, nothing else leads from the one to the other, or to the reply.
  if (!runs.empty()) post_store.note_uses(options.with_runs ? matches_of({}, post_store, in_runs).uses : matches.uses);
  if (options.with_runs && !uses.empty()) {
    remove_runs(forgotten.runs, store);
    erase_from_store(store.folder(), replies);
    post_store.drop_uses(which);
  }
  post_store.forget(which);
  return forgotten;
}

}  // namespace evenhand::posts
