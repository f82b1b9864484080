#include "posts/post_store.hpp"

#include <fmt/format.h>

#include <chrono>
#include <limits>
#include <utility>

#include "base/files.hpp"
#include "store/schema.hpp"

namespace evenhand::posts {
namespace {

constexpr const char* posts_format_1 = R"sql(
CREATE TABLE posts (
  number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, source TEXT NOT NULL, via TEXT NOT NULL, text TEXT NOT NULL,
  language TEXT NOT NULL, created INTEGER NOT NULL, collected INTEGER NOT NULL, origin TEXT NOT NULL);
CREATE TABLE labels (
  post TEXT NOT NULL REFERENCES posts (id) ON DELETE CASCADE, labeller TEXT NOT NULL, topic TEXT NOT NULL,
  side TEXT NOT NULL, strength REAL NOT NULL, confidence REAL NOT NULL, is_read INTEGER NOT NULL,
  PRIMARY KEY (post, labeller)) WITHOUT ROWID;
CREATE TABLE searches (
  key TEXT PRIMARY KEY, source TEXT NOT NULL, via TEXT NOT NULL, cursors TEXT NOT NULL, received INTEGER NOT NULL,
  is_done INTEGER NOT NULL, collected INTEGER NOT NULL);
)sql";

constexpr const char* posts_format_2 = R"sql(
CREATE TABLE uses (
  run TEXT NOT NULL, reply TEXT NOT NULL, source TEXT NOT NULL, via TEXT NOT NULL, created INTEGER NOT NULL,
  collected INTEGER NOT NULL, PRIMARY KEY (run, reply, source, via, created, collected)) WITHOUT ROWID;
)sql";

const Schema& posts_schema() {
  // "EvPo".
  static const Schema schema{0x4576506F, {posts_format_1, posts_format_2}};
  return schema;
}

constexpr const char* of_source = "(?1 = '' OR source = lower(?1) OR via = ?1 COLLATE NOCASE)";

Statement& choosing(Statement& statement, const PostFilter& which) {
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  return statement.with(which.source, which.collected_before.value_or(never), which.written_before.value_or(never));
}

std::string chosen_from(const char* table) {
  return fmt::format("FROM {} WHERE {} AND collected <= ?2 AND iif(created = 0, collected, created) <= ?3", table,
                     of_source);
}

}  // namespace

std::int64_t seconds_now() {
  return std::chrono::duration_cast<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

PostStore::PostStore(const std::filesystem::path& folder) : path_(folder / "posts.sqlite") {
  if (std::filesystem::exists(path_)) writable();
}

const Database& PostStore::writable() {
  if (database_) return *database_;
  std::error_code error;
  std::filesystem::create_directories(path_.parent_path(), error);
  if (error) throw_write_error(path_.parent_path(), error.value());
  database_.emplace(path_);
  prepare_schema(*database_, path_.string(), posts_schema());
  // Ids are random, so a dump's inserts touch the whole index: it gets 64 MB of cache.
  database_->execute("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_size = -65536");
  return *database_;
}

std::size_t PostStore::store(const PostBatch& batch) {
  const Database& database = writable();
  const std::int64_t now = seconds_now();
  std::int64_t added = 0;
  database.transact([&] {
    const std::int64_t before = database.integer("SELECT total_changes()");
    Statement insert(database, "INSERT OR IGNORE INTO posts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (const Post& post : batch.posts) {
      insert.with(post.id, post.source, batch.via, post.text, post.language, post.created, now, post.origin).step();
    }
    added = database.integer("SELECT total_changes()") - before;
    // A post that was stored with no date takes one that a later file gives.
    Statement date(database, "UPDATE posts SET created = ? WHERE id = ? AND created = 0");
    for (const Post& post : batch.posts) {
      if (post.created != 0 && std::cmp_less(added, batch.posts.size())) date.with(post.created, post.id).step();
    }
    Statement remove(database, "DELETE FROM posts WHERE id = ?");
    for (const std::string& id : batch.deleted) remove.with(id).step();
    if (const auto& mark = batch.search_progress) {
      Statement(database, "INSERT OR REPLACE INTO searches VALUES (?, ?, ?, ?, ?, ?, ?)")
          .with(mark->key, mark->source, batch.via, dump(mark->cursors), mark->received, std::int64_t{mark->is_done},
                now)
          .step();
    }
  });
  return added;
}

SearchProgress PostStore::search_progress(const std::string& key) const {
  if (!database_) return {.key = key};
  Statement select(*database_, "SELECT source, cursors, received, is_done FROM searches WHERE key = ?");
  if (!select.with(key).step()) return {.key = key};
  return {key, select.text(0), parse_json(select.text(1), path_.string()).get<std::vector<std::string>>(),
          select.integer(2), select.integer(3) != 0};
}

std::size_t PostStore::size() const { return database_ ? database_->integer("SELECT count(*) FROM posts") : 0; }

std::vector<Post> PostStore::posts(std::optional<std::size_t> sample) const {
  std::vector<Post> posts;
  if (!database_) return posts;
  Statement select(*database_,
                   "SELECT id, source, text, language, created, origin FROM posts "
                   "WHERE number IN (SELECT number FROM posts ORDER BY id LIMIT ?) ORDER BY number");
  for (select.with(sample ? static_cast<std::int64_t>(*sample) : std::int64_t{-1}); select.step();) {
    posts.push_back(
        {select.text(0), select.text(1), select.text(2), select.text(3), select.integer(4), select.text(5)});
  }
  return posts;
}

bool PostStore::holds(const std::string& id) const {
  return database_ && Statement(*database_, "SELECT 1 FROM posts WHERE id = ?").with(id).step();
}

std::vector<std::string> PostStore::sources() const {
  std::vector<std::string> names;
  if (!database_) return names;
  for (Statement select(*database_, "SELECT source FROM posts UNION SELECT via FROM posts"); select.step();) {
    names.push_back(select.text(0));
  }
  return names;
}

std::map<std::string, Label> PostStore::labels(const std::string& labeller) const {
  std::map<std::string, Label> labels;
  if (!database_) return labels;
  Statement select(*database_,
                   "SELECT post, topic, side, strength, confidence, is_read FROM labels WHERE labeller = ?");
  for (select.with(labeller); select.step();) {
    labels[select.text(0)] = {select.text(1), select.text(2), select.real(3), select.real(4), select.integer(5) != 0};
  }
  return labels;
}

void PostStore::put_labels(const std::string& labeller, std::span<const std::pair<std::string, Label>> labels) {
  if (labels.empty()) return;
  const Database& database = writable();
  database.transact([&] {
    // Another process may have forgotten the post meanwhile.
    Statement insert(database, "INSERT OR REPLACE INTO labels SELECT id, ?, ?, ?, ?, ?, ? FROM posts WHERE id = ?");
    for (const auto& [id, label] : labels) {
      insert.with(labeller, label.topic, label.side, label.strength, label.confidence, std::int64_t{label.is_read}, id)
          .step();
    }
  });
}

std::size_t PostStore::preview(const PostFilter& which, const Visit& visit) const {
  if (!database_) return 0;
  std::size_t count = 0;
  Statement select(*database_, "SELECT id, text " + chosen_from("posts"));
  for (choosing(select, which); select.step(); ++count) visit(select.text(0), select.text(1));
  return count;
}

std::size_t PostStore::kept_for_lack_of_date(const PostFilter& which) const {
  if (!database_ || !which.written_before) return 0;
  Statement count(*database_, fmt::format("SELECT count(*) FROM posts WHERE {} AND collected <= ?2 AND created = 0 AND "
                                          "collected > ?3",
                                          of_source));
  choosing(count, which).step();
  return count.integer(0);
}

void PostStore::note_uses(std::span<const std::pair<std::string, PostUse>> uses) {
  if (uses.empty()) return;
  const Database& database = writable();
  database.transact([&] {
    Statement insert(database,
                     "INSERT OR IGNORE INTO uses SELECT ?, ?, source, via, created, collected FROM posts WHERE id = ?");
    for (const auto& [id, use] : uses) insert.with(use.run, use.reply, id).step();
  });
}

std::vector<PostUse> PostStore::noted_uses(const PostFilter& which) const {
  std::vector<PostUse> uses;
  if (!database_) return uses;
  Statement select(*database_, "SELECT run, reply " + chosen_from("uses"));
  for (choosing(select, which); select.step();) uses.push_back({select.text(0), select.text(1)});
  return uses;
}

void PostStore::drop_uses(const PostFilter& which) {
  if (!database_) return;
  Statement uses(*database_, "DELETE " + chosen_from("uses"));
  choosing(uses, which).step();
}

void PostStore::forget(const PostFilter& which) {
  if (!database_) return;
  database_->transact([&] {
    Statement posts(*database_, "DELETE " + chosen_from("posts"));
    choosing(posts, which).step();
    // A search whose posts are all gone may be made again.
    Statement searches(*database_,
                       fmt::format("DELETE FROM searches WHERE {} AND collected <= min(?2, ?3)", of_source));
    choosing(searches, which).step();
  });
  database_->execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}

}  // namespace evenhand::posts
