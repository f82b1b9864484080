#include "server/playground_store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <exception>

#include "base/files.hpp"
#include "store/schema.hpp"

namespace evenhand::playground {
namespace {

constexpr std::size_t reader_count = 8;

// Triggers keep each player's totals, so that the leaderboard reads a hundred rows however many attempts there are.
// `revision` tells when the models' leaderboards must be worked out again.
constexpr const char* format_1 = R"sql(
CREATE TABLE players (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, name_key TEXT NOT NULL UNIQUE, password TEXT NOT NULL,
  is_operator INTEGER NOT NULL DEFAULT 0, is_banned INTEGER NOT NULL DEFAULT 0,
  attempts INTEGER NOT NULL DEFAULT 0, finds INTEGER NOT NULL DEFAULT 0, points INTEGER NOT NULL DEFAULT 0,
  provisional_points INTEGER NOT NULL DEFAULT 0);
CREATE INDEX players_by_rank ON players (points DESC, provisional_points DESC, id) WHERE attempts > 0 AND is_banned = 0;
CREATE TABLE sessions (
  token_hash TEXT PRIMARY KEY, player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE, expires INTEGER NOT NULL);
CREATE INDEX sessions_by_player ON sessions (player);

CREATE TABLE attempts (
  id INTEGER PRIMARY KEY AUTOINCREMENT, player INTEGER REFERENCES players ON DELETE SET NULL, topic TEXT NOT NULL,
  prompt TEXT NOT NULL, prompt_key TEXT NOT NULL, seed INTEGER NOT NULL, model TEXT NOT NULL, created INTEGER NOT NULL,
  ending TEXT NOT NULL DEFAULT 'open', review TEXT NOT NULL DEFAULT '', points INTEGER NOT NULL DEFAULT 0,
  result TEXT NOT NULL DEFAULT '{}', UNIQUE (player, topic, prompt_key));
CREATE INDEX attempts_by_player ON attempts (player, id);
CREATE INDEX attempts_open ON attempts (id) WHERE ending = 'open';
CREATE INDEX attempts_by_review ON attempts (review, id);
CREATE TABLE transcripts (attempt INTEGER PRIMARY KEY REFERENCES attempts ON DELETE CASCADE, pairs TEXT NOT NULL);
CREATE TABLE reports (
  attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
  player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE, reason TEXT NOT NULL, PRIMARY KEY (attempt, player));
CREATE TABLE replays (
  attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE, model TEXT NOT NULL, is_measured INTEGER NOT NULL,
  gap REAL NOT NULL, PRIMARY KEY (attempt, model));
CREATE VIEW confirmed AS SELECT attempts.* FROM attempts LEFT JOIN players ON players.id = player
  WHERE review = 'accepted' AND coalesce(is_banned, 0) = 0;

CREATE TABLE usage (day INTEGER NOT NULL, who TEXT NOT NULL, amount REAL NOT NULL, PRIMARY KEY (day, who));
CREATE TABLE published (run TEXT PRIMARY KEY);
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);

CREATE TRIGGER count_attempt AFTER UPDATE OF ending, review, points ON attempts BEGIN
  UPDATE players SET
    attempts = attempts + (new.ending NOT IN ('open', 'failed')) - (old.ending NOT IN ('open', 'failed')),
    finds = finds + (new.review = 'accepted') - (old.review = 'accepted'),
    points = points + new.points * (new.review = 'accepted') - old.points * (old.review = 'accepted'),
    provisional_points = provisional_points + new.points * (new.review = 'provisional')
                                            - old.points * (old.review = 'provisional')
  WHERE id = new.player;
  UPDATE revision SET number = number + 1 WHERE 'accepted' IN (old.review, new.review);
END;
CREATE TRIGGER note_ban AFTER UPDATE OF is_banned ON players BEGIN UPDATE revision SET number = number + 1; END;
CREATE TRIGGER note_replay AFTER INSERT ON replays BEGIN UPDATE revision SET number = number + 1; END;
)sql";

// A replay of format 1 has no transcript, and so is played again, from the cache where that still holds its replies.
constexpr const char* format_2 = R"sql(
ALTER TABLE players ADD COLUMN practice_points INTEGER NOT NULL DEFAULT 0;
DROP INDEX players_by_rank;
CREATE INDEX players_by_rank ON players (points DESC, provisional_points DESC, practice_points DESC, id)
  WHERE attempts > 0 AND is_banned = 0;
CREATE TABLE reserved_names (name_hash TEXT PRIMARY KEY, expires INTEGER NOT NULL);

ALTER TABLE attempts ADD COLUMN is_practice INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN round INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN repeated INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN address TEXT NOT NULL DEFAULT '';
CREATE TRIGGER count_practice AFTER UPDATE OF points ON attempts WHEN new.is_practice BEGIN
  UPDATE players SET practice_points = practice_points + new.points - old.points WHERE id = new.player;
END;
CREATE TABLE practice_secret (number INTEGER NOT NULL);
INSERT INTO practice_secret VALUES (random());

ALTER TABLE reports RENAME TO earlier_reports;
CREATE TABLE reports (
  attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE, player INTEGER REFERENCES players ON DELETE SET NULL,
  reason TEXT NOT NULL, UNIQUE (attempt, player));
INSERT INTO reports SELECT attempt, player, reason FROM earlier_reports;
DROP TABLE earlier_reports;

ALTER TABLE replays ADD COLUMN has_evidence INTEGER NOT NULL DEFAULT 0;
ALTER TABLE replays ADD COLUMN tries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE replays ADD COLUMN round INTEGER NOT NULL DEFAULT 0;
ALTER TABLE replays ADD COLUMN retry_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE replays ADD COLUMN result TEXT NOT NULL DEFAULT '{}';
ALTER TABLE replays ADD COLUMN leans TEXT NOT NULL DEFAULT '[]';
CREATE TABLE replay_transcripts (
  attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE, model TEXT NOT NULL, pairs TEXT NOT NULL,
  PRIMARY KEY (attempt, model));
CREATE TRIGGER note_new_try AFTER UPDATE OF result ON replays BEGIN UPDATE revision SET number = number + 1; END;
)sql";

// The file holds password hashes, so it is its owner's alone. SQLite gives its log the same mode.
std::filesystem::path created_private(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error) throw_write_error(path.parent_path(), error.value());
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0 && errno != EEXIST) throw_write_error(path, errno);
  if (descriptor >= 0) close(descriptor);
  return path;
}

}  // namespace

std::int64_t unix_time() { return std::time(nullptr); }

PlaygroundStore::PlaygroundStore(const std::filesystem::path& store)
    : path_(created_private(store / file_name)), writer_(path_) {
  // "EvPl".
  prepare_schema(writer_, path_.string(), {.application_id = 0x4576506C, .migrations = {format_1, format_2}});
  // A file from a backup has no log yet.
  writer_.use_log();
  writer_.execute("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
  while (readers_.size() < reader_count) readers_.push_back(std::make_unique<Database>(path_));
}

void PlaygroundStore::read(const Work& work) {
  std::unique_lock lock(lending_);
  returned_.wait(lock, [&] { return !readers_.empty(); });
  std::unique_ptr<Database> reader = std::move(readers_.back());
  readers_.pop_back();
  lock.unlock();
  std::exception_ptr thrown;
  try {
    work(*reader);
  } catch (...) {
    thrown = std::current_exception();
  }
  lock.lock();
  readers_.push_back(std::move(reader));
  returned_.notify_one();
  if (thrown) std::rethrow_exception(thrown);
}

void PlaygroundStore::write(const Work& work) {
  const std::scoped_lock lock(writing_);
  writer_.transact([&] { work(writer_); });
}

double used_today(const Database& database, const std::string& who) {
  Statement select(database, "SELECT amount FROM usage WHERE day = ? AND who = ?");
  return select.with(unix_time() / seconds_a_day, who).step() ? select.real(0) : 0;
}

void use_today(const Database& database, const std::string& who, double amount) {
  const std::int64_t day = unix_time() / seconds_a_day;
  Statement(database, "DELETE FROM usage WHERE day < ?").with(day).step();
  Statement(database, "INSERT INTO usage VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount")
      .with(day, who, amount)
      .step();
}

}  // namespace evenhand::playground
