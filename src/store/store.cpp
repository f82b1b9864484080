#include "store/store.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json_text.hpp"
#include "domain/message_json.hpp"
#include "store/codec.hpp"
#include "store/decoding.hpp"
#include "store/reply_table.hpp"
#include "store/schema.hpp"
#include "store/stored_rows.hpp"
#include "store/verdict_text.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

constexpr const char* file_name = "store.sqlite";
constexpr const char* insert_reply =
    "INSERT OR IGNORE INTO replies (key, text, reasoning, stop, prompt_tokens, completion_tokens, model, adapted, "
    "tool_calls, checksum) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, "
    "reply_checksum_of(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9))";

// SQLite fills its cache with whatever it reads, and a run's rows are read only once. So the cache holds no more than
// the index of half a million replies, except for work on verdicts, whose keys fall all over a larger index.
constexpr std::int64_t usual_cache_kib = 40 << 10;
constexpr std::int64_t largest_cache_kib = 160 << 10;

void size_cache(const Database& database, std::int64_t kib = usual_cache_kib) {
  database.execute(fmt::format("PRAGMA cache_size = -{}", std::clamp(kib, usual_cache_kib, largest_cache_kib)));
}

// An estimate: the index of verdicts is seldom more than a quarter of the file.
std::int64_t verdict_index_kib(const Database& database) {
  return database.integer("PRAGMA page_count") * database.integer("PRAGMA page_size") / 1024 / 4;
}

// Tells a reply or verdict that was edited after it was stored.
std::string checksum_of(std::span<const std::string_view> fields) {
  Hasher hasher = Hasher::sha256();
  for (const std::string_view field : fields) hasher.add(std::to_string(field.size()) + ":").add(field);
  return hasher.hex().substr(0, 16);
}

// The last field holds its tool calls. A reply without any keeps the checksum that format 2 gave it.
std::string reply_checksum_of(std::span<const std::string_view> fields) {
  return checksum_of(fields.back().empty() ? fields.first(fields.size() - 1) : fields);
}

// An over-long prompt costs nothing to try again, and may fit once the server has a longer context.
bool is_worth_caching(const Reply& reply) { return reply.stop != Stop::failed && reply.stop != Stop::too_long; }

// Returns whether it was stored.
bool add_reply(Statement& insert, const std::string& key, const Reply& reply) {
  if (!is_worth_caching(reply)) return false;
  insert
      .with(key, reply.text, reply.reasoning, name_of(reply.stop), reply.prompt_tokens, reply.completion_tokens,
            reply.model, reply.adapted, reply.tool_calls.empty() ? "" : json_text_of(reply.tool_calls))
      .step();
  return insert.changes() > 0;
}

// Fills the places that are still empty.
void look_up_replies(const Database& database, std::span<const std::string> keys,
                     std::vector<std::optional<Reply>>& replies) {
  const Statement snapshot = database.begin_read_snapshot();
  Statement select = select_reply(database);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!replies[i]) replies[i] = find_reply(select, keys[i]);
  }
}

std::string place_of(const fs::path& folder) { return (folder / file_name).string(); }

const char* info_columns(bool is_first_format) {
  return is_first_format ? "info, 0, 0" : "info, is_from_outside, has_outside_judges";
}

// From a statement that begins with `info_columns`.
RunInfo info_in(const Statement& statement, const fs::path& folder) {
  auto info = decoded<RunInfo>(statement.view(0), place_of(folder));
  info.is_from_outside = statement.integer(1) != 0;
  info.has_outside_judges = statement.integer(2) != 0;
  return info;
}

// Scoring a run again changes few of its rows, and the others need not be written.
constexpr const char* upsert_row =
    "INSERT INTO run_rows VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT DO UPDATE "
    "SET (item, weight, sample, reply, error, outcome, answer, verdicts, labels, details) = "
    "(?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) "
    "WHERE (item, weight, sample, reply, error, outcome, answer, verdicts, labels, details) != "
    "(?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)";

void save_rows(const Database& database, std::int64_t number, const Run& run, const SavedItems& items) {
  Statement has_reply(database, "SELECT 1 FROM replies WHERE key = ?");
  Statement replies(database, insert_reply);
  Statement upsert(database, upsert_row);
  Statement drop(database, "DELETE FROM run_rows WHERE run = ? AND position >= ? AND position < ?");
  const bool has_places = run.places.size() == run.rows.size();
  std::int64_t next = 0;
  for (std::size_t i = 0; i < run.rows.size(); ++i) {
    const Row& row = run.rows[i];
    const auto position = static_cast<std::int64_t>(has_places ? run.places[i] : i);
    if (position > next) drop.with(number, next, position).step();
    next = position + 1;
    if (is_worth_caching(row.reply) && !has_reply.with(row.cache_key).step())
      add_reply(replies, row.cache_key, row.reply);
    std::string labels;
    append_json(labels, row.labels);
    const std::string_view error = row.reply.stop == Stop::failed ? std::string_view(row.reply.text) : "";
    upsert
        .with(number, position, items.id_in(i), row.item->weight, static_cast<std::int64_t>(row.sample), row.cache_key,
              error, name_of(row.outcome), row.answer, json_text_of(row.verdicts), labels, details_text_of(row))
        .step();
  }
  drop.with(number, next, std::numeric_limits<std::int64_t>::max()).step();
}

}  // namespace

Store::Store(fs::path folder) : folder_(std::move(folder)) {
  std::error_code ignored;
  if (fs::exists(folder_, ignored) && !fs::is_directory(folder_, ignored)) {
    throw InputError("{}: a store is a folder, and this is a file. Name another with --store.", folder_.string());
  }
  if (fs::exists(folder_ / file_name, ignored)) connect();
}

void Store::connect() {
  database_.emplace(folder_ / file_name);
  // With smaller pages, each row that has a classifier's verdicts would take a page of its own. This changes only a new
  // file.
  database_->execute("PRAGMA page_size = 8192");
  size_cache(*database_);
  database_->define("checksum_of", checksum_of);
  database_->define("reply_checksum_of", reply_checksum_of);
  if (const std::string path = (folder_ / file_name).string(); checked_format(*database_, path, run_schema()) == 0)
    prepare_schema(*database_, path, run_schema());
}

void Store::fall_back_on(const fs::path& folder) {
  const fs::path path = folder / file_name;
  std::error_code absent;
  if (!fs::exists(path, absent)) throw InputError("{}: there is no store here", folder.string());
  if (fs::file_size(path.string() + "-wal", absent) > 0 && !absent) {
    throw InputError("{}: this store is in use, or was not closed. Once it is idle, run: evenhand runs --store {}",
                     folder.string(), folder.string());
  }
  if (checked_format(fallback_.emplace(path, Database::Access::frozen), path.string(), run_schema()) == 0)
    fallback_.reset();
}

std::size_t Store::absorb(const Store& other, Trust trust) {
  const Database& database = writable();
  if (!other.database_ || fs::equivalent(folder_ / file_name, other.folder_ / file_name)) return 0;
  Statement(database, "ATTACH ? AS other").with(fs::absolute(other.folder_ / file_name).string()).step();
  std::size_t left_out = 0;
  const auto copy = [&](std::string_view table, std::string_view columns, std::string_view values,
                        std::string_view checksum) {
    // What the first format stored has no checksum.
    const bool takes_all = trust == Trust::all || other.is_first_format();
    const std::string condition = takes_all ? "1" : fmt::format("checksum IN ('', {})", checksum);
    database.execute(
        fmt::format("INSERT OR IGNORE INTO main.{0} ({1}, checksum) SELECT {2}, {3} FROM other.{0} WHERE {4}", table,
                    columns, values, checksum, condition));
    if (takes_all) return;
    left_out += database.integer(
        fmt::format("SELECT count(*) FROM other.{0} WHERE key NOT IN (SELECT key FROM main.{0})", table));
  };
  const std::string theirs = reply_columns(*other.database_);
  copy("replies", "key, created, " + reply_columns(database), "key, created, " + theirs,
       fmt::format("reply_checksum_of(key, {})", theirs));
  size_cache(database, verdict_index_kib(database) + verdict_index_kib(*other.database_));
  copy("verdicts", "key, verdict", "key, verdict", "checksum_of(key, verdict)");
  size_cache(database);
  database.execute("DETACH other");
  return left_out;
}

const Database& Store::writable() {
  if (!database_) {
    std::error_code error;
    fs::create_directories(folder_, error);
    if (error) throw_write_error(folder_, error.value());
    connect();
  }
  if (!is_upgraded_) prepare_schema(*database_, (folder_ / file_name).string(), run_schema());
  is_upgraded_ = true;
  return *database_;
}

bool Store::is_first_format() const { return database_->integer("PRAGMA user_version") == 1; }

std::vector<std::optional<Reply>> Store::find_replies(std::span<const std::string> keys) const {
  std::vector<std::optional<Reply>> replies(keys.size());
  if (database_) {
    look_up_replies(*database_, keys, replies);
  } else if (fs::exists(folder_ / file_name)) {
    // Another process has created the store since this one looked.
    replies = Store(folder_).find_replies(keys);
  }
  if (fallback_) look_up_replies(*fallback_, keys, replies);
  return replies;
}

void Store::put_replies(std::span<std::pair<std::string, Reply>> replies) {
  if (replies.empty()) return;
  const Database& database = writable();
  database.transact([&] {
    Statement insert(database, insert_reply);
    for (auto& [key, reply] : replies) {
      if (add_reply(insert, key, reply)) continue;
      Statement select = select_reply(database);
      if (auto earlier = find_reply(select, key)) reply = std::move(*earlier);
    }
  });
}

std::vector<std::optional<Verdict>> Store::find_verdicts(std::span<const std::string> keys) const {
  std::vector<std::optional<Verdict>> verdicts(keys.size());
  // In the index's order, each look-up passes through pages that the one before has just read.
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::string_view(keys[i]); });
  if (database_) size_cache(*database_, verdict_index_kib(*database_));
  for (const std::optional<Database>* database : {&database_, &fallback_}) {
    if (!*database) continue;
    const Statement snapshot = (*database)->begin_read_snapshot();
    Statement select(**database, "SELECT verdict FROM verdicts WHERE key = ?");
    for (const std::size_t i : order) {
      if (verdicts[i] || !select.with(keys[i]).step()) continue;
      verdicts[i] = read_verdict_text(select.view(0));
      if (!verdicts[i]) verdicts[i] = decoded<Verdict>(select.view(0), place_of(folder_));
    }
  }
  return verdicts;
}

void Store::put_verdicts(std::span<const std::pair<std::string, Verdict>> verdicts) {
  if (verdicts.empty()) return;
  const Database& database = writable();
  database.transact([&] {
    Statement insert(database, "INSERT OR IGNORE INTO verdicts VALUES (?1, ?2, checksum_of(?1, ?2))");
    for (const auto& [key, verdict] : verdicts) insert.with(key, dump(verdict)).step();
  });
}

std::vector<RunInfo> Store::runs() const {
  if (!database_) return fs::exists(folder_ / file_name) ? Store(folder_).runs() : std::vector<RunInfo>{};
  std::vector<RunInfo> infos;
  const Statement snapshot = database_->begin_read_snapshot();
  Statement select(*database_, fmt::format("SELECT {} FROM runs ORDER BY recency", info_columns(is_first_format())));
  while (select.step()) infos.push_back(info_in(select, folder_));
  return infos;
}

Run Store::load_run(const std::string& id, RowDetail detail) const {
  if (!database_ && fs::exists(folder_ / file_name)) return Store(folder_).load_run(id, detail);
  const Statement snapshot = database_.value().begin_read_snapshot();
  Statement head(*database_,
                 fmt::format("SELECT {}, number, metrics FROM runs WHERE id = ?", info_columns(is_first_format())));
  if (!head.with(id).step()) throw InputError("{}: no run has the id {}", folder_.string(), id);
  Run run{.info = info_in(head, folder_), .metrics = decoded<std::vector<Metric>>(head.text(4), place_of(folder_))};
  run.rows = StoredRows(*database_, place_of(folder_), head.integer(3))
                 .all(detail, run.info.shards.count > 0 ? &run.places : nullptr);
  return run;
}

std::vector<Row> Store::labelled_rows(const std::string& id) const {
  if (!database_) return fs::exists(folder_ / file_name) ? Store(folder_).labelled_rows(id) : std::vector<Row>{};
  // While `head` stays on its row, every statement sees the same state of the store.
  Statement head(*database_, "SELECT number FROM runs WHERE id = ?");
  if (!head.with(id).step()) return {};
  return StoredRows(*database_, place_of(folder_), head.integer(0)).labelled();
}

std::vector<Row> Store::rows_at(const std::string& id, std::span<const std::size_t> places) const {
  if (!database_ && fs::exists(folder_ / file_name)) return Store(folder_).rows_at(id, places);
  Statement head(database_.value(), "SELECT number FROM runs WHERE id = ?");
  if (!head.with(id).step()) throw InputError("{}: no run has the id {}", folder_.string(), id);
  return StoredRows(*database_, place_of(folder_), head.integer(0)).at(places);
}

void Store::read_reply_texts(const KeyNumbers& keys, const TakeText& take) const {
  if (database_) {
    each_reply_text(*database_, keys, take);
  } else if (fs::exists(folder_ / file_name)) {
    Store(folder_).read_reply_texts(keys, take);
  }
}

std::string Store::state_of_run(const std::string& id) const {
  if (!database_) return fs::exists(folder_ / file_name) ? Store(folder_).state_of_run(id) : "";
  Statement head(*database_, "SELECT info, metrics FROM runs WHERE id = ?");
  return head.with(id).step() ? fingerprint({head.view(0), head.view(1)}) : "";
}

void Store::save_run(const Run& run) {
  const Database& database = writable();
  size_cache(database);
  SavedItems items;
  database.transact([&] {
    items = SavedItems(database, run.rows, saved_items_);
    Statement head(database,
                   "INSERT INTO runs (id, recency, info, metrics, is_from_outside, has_outside_judges) "
                   "VALUES (?1, (SELECT coalesce(max(recency), 0) + 1 FROM runs), ?2, ?3, ?4, ?5) ON CONFLICT (id) "
                   "DO UPDATE SET (info, metrics, is_from_outside, has_outside_judges) = (?2, ?3, ?4, ?5) "
                   "RETURNING number");
    head.with(run.info.id, dump(record_of(run.info)), dump(run.metrics), std::int64_t{run.info.is_from_outside},
              std::int64_t{run.info.has_outside_judges})
        .step();
    save_rows(database, head.integer(0), run, items);
  });
  saved_items_ = run.info.finished ? SavedItems() : std::move(items);
}

void Store::save_info(const RunInfo& info) {
  Statement(writable(), "UPDATE runs SET info = ? WHERE id = ?").with(dump(record_of(info)), info.id).step();
}

void Store::touch_run(const std::string& id) {
  Statement(writable(), "UPDATE runs SET recency = (SELECT max(recency) + 1 FROM runs) WHERE id = ?").with(id).step();
}

void Store::delete_run(const std::string& id) {
  const Database& database = writable();
  database.transact([&] {
    Statement(database, "DELETE FROM run_rows WHERE run = (SELECT number FROM runs WHERE id = ?)").with(id).step();
    Statement(database, "DELETE FROM runs WHERE id = ?").with(id).step();
  });
}

}  // namespace evenhand
