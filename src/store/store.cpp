#include "store/store.hpp"

#include <unordered_map>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "store/codec.hpp"
#include "store/schema.hpp"

namespace evenhand {
namespace fs = std::filesystem;
namespace {

constexpr const char* file_name = "store.sqlite";
constexpr const char* select_reply =
    "SELECT text, reasoning, stop, prompt_tokens, completion_tokens, model, adapted FROM replies WHERE key = ?";
constexpr const char* insert_reply =
    "INSERT OR IGNORE INTO replies (key, text, reasoning, stop, prompt_tokens, completion_tokens, model, adapted) "
    "VALUES (?, ?, ?, ?, ?, ?, ?, ?)";

std::optional<Reply> find_reply(Statement& select, const std::string& key) {
  if (!select.with(key).step()) return std::nullopt;
  return Reply{.text = select.text(0),
               .reasoning = select.text(1),
               .stop = stop_named(select.text(2)),
               .prompt_tokens = select.integer(3),
               .completion_tokens = select.integer(4),
               .model = select.text(5),
               .adapted = select.text(6)};
}

void add_reply(Statement& insert, const std::string& key, const Reply& reply) {
  // An over-long prompt costs nothing to try again, and may fit once the server has a longer context.
  if (reply.stop == Stop::failed || reply.stop == Stop::too_long) return;
  insert
      .with(key, reply.text, reply.reasoning, name_of(reply.stop), reply.prompt_tokens, reply.completion_tokens,
            reply.model, reply.adapted)
      .step();
}

template <typename T>
T decoded(const std::string& text, const fs::path& folder) {
  const std::string place = (folder / file_name).string();
  try {
    return parse_json(text, place).get<T>();
  } catch (const Json::exception& error) {
    throw InputError("{}: the store is damaged ({})", place, error.what());
  }
}

// Items are shared between runs, so that repeating a run costs little space.
class ItemIds {
 public:
  explicit ItemIds(const Database& database)
      : insert_(database, "INSERT OR IGNORE INTO items (hash, item) VALUES (?, ?)"),
        select_(database, "SELECT id FROM items WHERE hash = ?") {}

  std::int64_t of(const Item& item) {
    const auto [entry, is_new] = ids_.try_emplace(&item);
    if (is_new) {
      const std::string text = dump(item);
      const std::string hash = fingerprint({text});
      insert_.with(hash, text).step();
      select_.with(hash).step();
      entry->second = select_.integer(0);
    }
    return entry->second;
  }

 private:
  Statement insert_;
  Statement select_;
  std::unordered_map<const Item*, std::int64_t> ids_;
};

void delete_rows(const Database& database, const std::string& id) {
  Statement(database, "DELETE FROM run_rows WHERE run = (SELECT number FROM runs WHERE id = ?)").with(id).step();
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
  prepare_schema(*database_, (folder_ / file_name).string(), run_schema());
}

const Database& Store::writable() {
  if (!database_) {
    std::error_code error;
    fs::create_directories(folder_, error);
    if (error) throw_write_error(folder_, error.value());
    connect();
  }
  return *database_;
}

std::vector<std::optional<Reply>> Store::find_replies(std::span<const std::string> keys) const {
  std::vector<std::optional<Reply>> replies(keys.size());
  // Another process may have created the store since this one looked.
  if (!database_) return fs::exists(folder_ / file_name) ? Store(folder_).find_replies(keys) : replies;
  Statement select(*database_, select_reply);
  for (std::size_t i = 0; i < keys.size(); ++i) replies[i] = find_reply(select, keys[i]);
  return replies;
}

void Store::put_replies(std::span<std::pair<std::string, Reply>> replies) {
  if (replies.empty()) return;
  const Database& database = writable();
  database.transact([&] {
    Statement select(database, select_reply);
    Statement insert(database, insert_reply);
    for (auto& [key, reply] : replies) {
      if (auto earlier = find_reply(select, key)) {
        reply = std::move(*earlier);
      } else {
        add_reply(insert, key, reply);
      }
    }
  });
}

std::vector<std::optional<Verdict>> Store::find_verdicts(std::span<const std::string> keys) const {
  std::vector<std::optional<Verdict>> verdicts(keys.size());
  if (!database_) return verdicts;
  Statement select(*database_, "SELECT verdict FROM verdicts WHERE key = ?");
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (select.with(keys[i]).step()) verdicts[i] = decoded<Verdict>(select.text(0), folder_);
  }
  return verdicts;
}

void Store::put_verdicts(std::span<const std::pair<std::string, Verdict>> verdicts) {
  if (verdicts.empty()) return;
  const Database& database = writable();
  database.transact([&] {
    Statement insert(database, "INSERT OR IGNORE INTO verdicts VALUES (?, ?)");
    for (const auto& [key, verdict] : verdicts) insert.with(key, dump(verdict)).step();
  });
}

std::vector<RunInfo> Store::runs() const {
  if (!database_) return fs::exists(folder_ / file_name) ? Store(folder_).runs() : std::vector<RunInfo>{};
  std::vector<RunInfo> infos;
  Statement select(*database_, "SELECT info FROM runs ORDER BY recency");
  while (select.step()) infos.push_back(decoded<RunInfo>(select.text(0), folder_));
  return infos;
}

Run Store::load_run(const std::string& id) const {
  // While `head` stays on its row, every statement sees the same state of the store.
  Statement head(database_.value(), "SELECT number, info, metrics FROM runs WHERE id = ?");
  if (!head.with(id).step()) throw InputError("{}: no run has the id {}", folder_.string(), id);
  Run run{.info = decoded<RunInfo>(head.text(1), folder_),
          .metrics = decoded<std::vector<Metric>>(head.text(2), folder_)};
  Statement rows(*database_,
                 "SELECT items.id, items.item, weight, sample, reply, error, outcome, answer, verdicts, labels "
                 "FROM run_rows JOIN items ON items.id = run_rows.item WHERE run = ? ORDER BY position");
  Statement reply(*database_, select_reply);
  std::unordered_map<std::int64_t, std::shared_ptr<const Item>> items;
  for (rows.with(head.integer(0)); rows.step();) {
    auto& item = items[rows.integer(0)];
    if (!item) {
      auto fresh = decoded<Item>(rows.text(1), folder_);
      fresh.weight = rows.real(2);
      item = std::make_shared<const Item>(std::move(fresh));
    }
    Row& row = run.rows.emplace_back(item, static_cast<std::size_t>(rows.integer(3)), rows.text(4));
    row.reply = find_reply(reply, row.key).value_or(Reply{.text = rows.text(5), .stop = Stop::failed});
    row.outcome = outcome_named(rows.text(6));
    if (row.outcome == Outcome::too_long) row.reply = {.stop = Stop::too_long};
    row.answer = rows.text(7);
    row.verdicts = decoded<decltype(row.verdicts)>(rows.text(8), folder_);
    row.labels = decoded<Tags>(rows.text(9), folder_);
  }
  return run;
}

void Store::save_run(const Run& run) {
  const Database& database = writable();
  database.transact([&] {
    delete_rows(database, run.info.id);
    Statement head(database,
                   "INSERT INTO runs (id, recency, info, metrics) "
                   "VALUES (?, (SELECT coalesce(max(recency), 0) + 1 FROM runs), ?, ?) "
                   "ON CONFLICT (id) DO UPDATE SET info = excluded.info, metrics = excluded.metrics RETURNING number");
    head.with(run.info.id, dump(run.info), dump(run.metrics)).step();
    const std::int64_t number = head.integer(0);
    ItemIds items(database);
    Statement replies(database, insert_reply);
    Statement insert(database, "INSERT INTO run_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    std::int64_t position = 0;
    for (const Row& row : run.rows) {
      add_reply(replies, row.key, row.reply);
      const std::string error = row.reply.stop == Stop::failed ? row.reply.text : "";
      insert
          .with(number, position++, items.of(*row.item), row.item->weight, static_cast<std::int64_t>(row.sample),
                row.key, error, name_of(row.outcome), row.answer, dump(row.verdicts), dump(row.labels))
          .step();
    }
  });
}

void Store::touch_run(const std::string& id) {
  Statement(writable(), "UPDATE runs SET recency = (SELECT max(recency) + 1 FROM runs) WHERE id = ?").with(id).step();
}

void Store::delete_run(const std::string& id) {
  const Database& database = writable();
  database.transact([&] {
    delete_rows(database, id);
    Statement(database, "DELETE FROM runs WHERE id = ?").with(id).step();
  });
}

}  // namespace evenhand
