#include "store/schema.hpp"

#include "base/error.hpp"

namespace evenhand {

std::int64_t checked_format(const Database& database, const std::string& path, const Schema& schema) {
  // One statement, so that another process cannot create the store between the readings.
  Statement state(database,
                  "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) "
                  "FROM pragma_user_version, pragma_application_id");
  state.step();
  const std::int64_t format = state.integer(0);
  const bool is_blank = format == 0 && state.integer(2) == 0;
  if (!is_blank && (state.integer(1) != schema.application_id || format < 1)) {
    throw InputError("{}: this database is not an Evenhand store. Name another with --store.", path);
  }
  if (format > std::ssize(schema.migrations)) {
    throw InputError(
        "{}: a newer Evenhand wrote this store (format {}; this release reads up to {}). Upgrade Evenhand.", path,
        format, schema.migrations.size());
  }
  return format;
}

const Schema& run_schema() {
  // "EvHd".
  static const Schema schema{0x45764864,
                             {R"sql(
CREATE TABLE replies (
  key TEXT PRIMARY KEY, text TEXT NOT NULL, reasoning TEXT NOT NULL, stop TEXT NOT NULL,
  prompt_tokens INTEGER NOT NULL, completion_tokens INTEGER NOT NULL, model TEXT NOT NULL, adapted TEXT NOT NULL,
  created INTEGER NOT NULL DEFAULT (strftime('%s', 'now')));
CREATE TABLE verdicts (key TEXT PRIMARY KEY, verdict TEXT NOT NULL);
CREATE TABLE items (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, item TEXT NOT NULL);
CREATE TABLE runs (
  number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, recency INTEGER NOT NULL, info TEXT NOT NULL,
  metrics TEXT NOT NULL);
CREATE TABLE run_rows (
  run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL, item INTEGER NOT NULL REFERENCES items,
  weight REAL NOT NULL, sample INTEGER NOT NULL, reply TEXT NOT NULL, error TEXT NOT NULL, outcome TEXT NOT NULL,
  answer TEXT NOT NULL, verdicts TEXT NOT NULL, labels TEXT NOT NULL, PRIMARY KEY (run, position)) WITHOUT ROWID;
)sql",
                              R"sql(
ALTER TABLE replies ADD COLUMN checksum TEXT NOT NULL DEFAULT '';
ALTER TABLE verdicts ADD COLUMN checksum TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN is_from_outside INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN has_outside_judges INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run_rows ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
)sql",
                              R"sql(
ALTER TABLE replies ADD COLUMN tool_calls TEXT NOT NULL DEFAULT '';
)sql"}};
  return schema;
}

void prepare_schema(const Database& database, const std::string& path, const Schema& schema) {
  const bool is_current = checked_format(database, path, schema) == std::ssize(schema.migrations);
  // A paid reply should outlast a power cut too.
  database.execute("PRAGMA synchronous = FULL");
  if (is_current) return;
  database.use_log();
  database.transact([&] {
    for (auto step = checked_format(database, path, schema); step < std::ssize(schema.migrations); ++step) {
      database.execute(schema.migrations.at(step));
    }
    database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", schema.application_id,
                                 schema.migrations.size()));
  });
}

}  // namespace evenhand
