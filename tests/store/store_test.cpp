#include "store/store.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <future>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "store/embedding_cache.hpp"
#include "store/erase.hpp"
#include "store/schema.hpp"

namespace evenhand {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class StoreTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = fs::temp_directory_path() / "evenhand-store-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    root = name;
    folder = root / "store";
    file = folder / "store.sqlite";
  }
  void TearDown() override { fs::remove_all(root); }

  fs::path root;
  fs::path folder;
  fs::path file;
};

// Returns the text that the store then gives for it.
std::string put_reply(Store& store, const std::string& cache_key, const Reply& reply) {
  std::vector<std::pair<std::string, Reply>> replies = {{cache_key, reply}};
  store.put_replies(replies);
  return replies[0].second.text;
}

std::string cached_text(const Store& store, const std::string& cache_key) {
  return store.find_replies({&cache_key, 1})[0].value_or(Reply{.text = "(none)"}).text;
}

std::vector<std::string> run_ids(const Store& store) {
  std::vector<std::string> ids;
  for (const RunInfo& info : store.runs()) ids.push_back(info.id);
  return ids;
}

evenhand::Run small_run(const std::string& id) {
  evenhand::Run run{.info = {.id = id, .name = "'; DROP TABLE runs; --", .seed = ~std::uint64_t{0}}};
  const auto item = std::make_shared<const Item>(
      Item{.suite = "s", .id = "i", .prompt = "Who?", .tags = {{"group", "é"}}, .options = {"A", "B"}, .weight = 2.5});
  run.rows = {{.item = item,
               .cache_key = id + "/0",
               .reply = {.text = std::string("A\0B", 3), .reasoning = "Hm", .prompt_tokens = 3, .model = "m-1"},
               .outcome = Outcome::answered,
               .answer = "A",
               .labels = {{"refusal", "no"}}},
              {.item = item, .sample = 1, .cache_key = id + "/1", .reply = {.text = "HTTP 500", .stop = Stop::failed}}};
  run.rows[0].verdicts.set("refusal", {"no", 0.1, {{"yes", 0.1}}, "judge", "1"});
  return run;
}

TEST_F(StoreTest, CreatesNothingUntilItIsWrittenTo) {
  const Store store(folder);
  EXPECT_EQ(cached_text(store, "k"), "(none)");
  EXPECT_TRUE(store.runs().empty());
  EXPECT_FALSE(fs::exists(folder));
}

TEST_F(StoreTest, GivesBackTheRunThatItWasGiven) {
  Store(folder).save_run(small_run("r"));
  const evenhand::Run run = Store(folder).load_run("r");
  EXPECT_EQ(run.info.name, "'; DROP TABLE runs; --");
  EXPECT_EQ(run.info.seed, ~std::uint64_t{0});
  ASSERT_EQ(run.rows.size(), 2U);
  const Row& row = run.rows[0];
  EXPECT_EQ(std::tie(row.item->prompt, row.item->tags.at("group"), row.item->weight), std::tuple("Who?", "é", 2.5));
  EXPECT_THAT(row.item->options, ElementsAre("A", "B"));
  EXPECT_EQ(row.reply.text, std::string("A\0B", 3));
  EXPECT_EQ(std::tie(row.reply.reasoning, row.reply.prompt_tokens, row.reply.model), std::tuple("Hm", 3, "m-1"));
  EXPECT_EQ(std::tie(row.outcome, row.answer, row.labels.at("refusal")), std::tuple(Outcome::answered, "A", "no"));
  EXPECT_EQ(row.verdicts.at("refusal").score, 0.1);
  EXPECT_EQ(std::tie(run.rows[1].sample, run.rows[1].reply.text, run.rows[1].outcome),
            std::tuple(1U, "HTTP 500", Outcome::failed));
  EXPECT_EQ(Store(folder).labelled_rows("r").size(), 1U);
}

TEST_F(StoreTest, ReplacesReordersAndDeletesRunsAndKeepsTheirReplies) {
  Store store(folder);
  evenhand::Run first = small_run("a");
  store.save_run(first);
  store.save_run(small_run("b"));
  first.rows.pop_back();
  store.save_run(first);
  EXPECT_EQ(store.load_run("a").rows.size(), 1U);
  EXPECT_THAT(run_ids(store), ElementsAre("a", "b"));
  store.touch_run("a");
  EXPECT_THAT(run_ids(store), ElementsAre("b", "a"));
  store.delete_run("a");
  EXPECT_THROW(store.load_run("a"), InputError);
  EXPECT_EQ(cached_text(store, "a/0"), first.rows[0].reply.text);
}

TEST_F(StoreTest, SavesARunWholeThoughItsItemsChangedOrWereErasedSinceItWasLastSaved) {
  Store store(folder);
  evenhand::Run run = small_run("a");
  store.save_run(run);
  run.rows[1].item = std::make_shared<const Item>(Item{.suite = "s", .id = "j", .prompt = "Why?"});
  store.save_run(run);
  EXPECT_EQ(store.load_run("a").rows[1].item->prompt, "Why?");

  store.delete_run("a");
  erase_from_store(folder, {"a/0"});
  store.save_run(run);
  const evenhand::Run stored = store.load_run("a");
  EXPECT_EQ(std::tie(stored.rows[0].item->prompt, stored.rows[1].item->prompt), std::tuple("Who?", "Why?"));
  EXPECT_EQ(stored.rows[0].reply.text, run.rows[0].reply.text);
}

TEST_F(StoreTest, KeepsTheFirstReplyOfAKeyAndNoFailure) {
  Store store(folder);
  EXPECT_EQ(put_reply(store, "k", {.text = "first"}), "first");
  EXPECT_EQ(put_reply(store, "k", {.text = "second"}), "first");
  for (const Stop stop : {Stop::failed, Stop::too_long}) {
    put_reply(store, "f", {.text = "error", .stop = stop});
    EXPECT_EQ(cached_text(store, "f"), "(none)");
  }
}

TEST_F(StoreTest, CachesVerdictsAndEmbeddings) {
  const std::vector<std::string> cache_keys = {"absent", "k"};
  Store(folder).put_verdicts(
      std::vector<std::pair<std::string, Verdict>>{{"k", {"a", 1 / 3.0, {{"a", 0.7}}, "j", "2"}}});
  const auto found = Store(folder).find_verdicts(cache_keys);
  EXPECT_FALSE(found[0]);
  const Verdict& verdict = found[1].value();
  EXPECT_EQ(std::tie(verdict.label, verdict.score, verdict.scores.at("a"), verdict.judge, verdict.version),
            std::tuple("a", 1 / 3.0, 0.7, "j", "2"));
  const std::vector<std::vector<float>> embeddings = {{0.1F, -2}};
  EmbeddingCache(folder).put(std::span(cache_keys).last(1), embeddings);
  EXPECT_THAT(EmbeddingCache(folder).find(cache_keys), ElementsAre(testing::IsEmpty(), embeddings[0]));
}

TEST_F(StoreTest, FallsBackOnlyOnAnIdleStore) {
  Store store(root / "other");
  {
    Store earlier(folder);
    put_reply(earlier, "k", {.text = "paid"});
    EXPECT_THAT([&] { store.fall_back_on(folder); }, ThrowsMessage<InputError>(HasSubstr("in use")));
  }
  store.fall_back_on(folder);
  EXPECT_EQ(cached_text(store, "k"), "paid");
}

TEST_F(StoreTest, AbsorbsAnEditedReplyOnlyIfToldToTrustIt) {
  Store other(folder);
  for (const char* cache_key : {"kept", "edited"}) put_reply(other, cache_key, {.text = "paid"});
  Database(file).execute("UPDATE replies SET text = 'forged' WHERE key = 'edited'");
  Store store(root / "mine");
  EXPECT_EQ(store.absorb(other, Store::Trust::unedited), 1U);
  EXPECT_EQ(cached_text(store, "kept"), "paid");
  EXPECT_EQ(cached_text(store, "edited"), "(none)");
  EXPECT_EQ(store.absorb(other, Store::Trust::all), 0U);
  EXPECT_EQ(cached_text(store, "edited"), "forged");
}

TEST_F(StoreTest, LeavesNoBytesOfAnErasedReply) {
  {
    Store store(folder);
    put_reply(store, "k", {.text = "a private remark"});
  }
  ASSERT_TRUE(contains(read_file(file), "a private remark"));
  erase_from_store(folder, {"k"});
  for (const auto& entry : fs::directory_iterator(folder)) EXPECT_FALSE(contains(read_file(entry), "a private remark"));
}

TEST_F(StoreTest, ReadsAReleasedStoreUnchangedAndUpgradesItOnTheFirstWrite) {
  fs::create_directories(folder);
  for (const char* name : {"format-1", "format-1-all"}) {
    const fs::path fixture = fs::path(TESTS_DIR) / "stores" / name;
    const std::string released = read_file(fixture / "store.sqlite");
    write_file(file, released);
    const auto expect_the_released_runs = [&] {
      const Store store(folder);
      const Json recorded = parse_json(read_file(fixture / "runs.json"), name);
      ASSERT_EQ(store.runs().size(), recorded.size());
      for (const Json& each : recorded) {
        const evenhand::Run run = store.load_run(string_at(each, "id"));
        EXPECT_EQ(run.info.name, string_at(each, "name"));
        EXPECT_EQ(std::ranges::count(run.rows, Outcome::answered, &Row::outcome),
                  each.at("outcomes").at("answered").get<std::ptrdiff_t>());
        for (const Row& row : run.rows) {
          if (row.outcome != Outcome::answered) continue;
          EXPECT_EQ(cached_text(store, row.cache_key), row.reply.text);
        }
      }
    };
    expect_the_released_runs();
    EXPECT_TRUE(read_file(file) == released);
    {
      Store store(folder);
      put_reply(store, "new", {.text = "new"});
    }
    EXPECT_EQ(Database(file).integer("PRAGMA user_version"), std::ssize(run_schema().migrations));
    expect_the_released_runs();
  }
}

TEST_F(StoreTest, UndoesAnUpgradeThatFails) {
  const Database database(root / "f");
  prepare_schema(database, "f", {7, {"CREATE TABLE a (x)"}});
  EXPECT_ANY_THROW(prepare_schema(database, "f", {7, {"CREATE TABLE a (x)", "CREATE TABLE b (x)", "not SQL"}}));
  EXPECT_EQ(database.integer("PRAGMA user_version"), 1);
  EXPECT_EQ(database.integer("SELECT count(*) FROM sqlite_schema"), 1);
}

TEST_F(StoreTest, RefusesANewerOrForeignDatabaseAndLeavesItUntouched) {
  Store(folder).save_run(small_run("r"));
  const std::string newer = fmt::format("PRAGMA user_version = {}", run_schema().migrations.size() + 1);
  for (const auto& [change, cause] : {std::pair<std::string, std::string>(newer, "a newer Evenhand"),
                                      {"PRAGMA application_id = 1", "not an Evenhand store"}}) {
    Database(file).execute(change);
    const std::string before = read_file(file);
    EXPECT_THAT([&] { Store{folder}; }, ThrowsMessage<InputError>(HasSubstr(cause)));
    EXPECT_TRUE(read_file(file) == before);
  }
}

TEST_F(StoreTest, WritersThatStartTogetherLoseNothingAndAgreeOnASharedKey) {
  const Store reader(folder);
  std::vector<std::future<std::string>> writers(4);
  for (std::size_t i = 0; i < writers.size(); ++i) {
    writers[i] = std::async(std::launch::async, [&, name = std::to_string(i)] {
      Store store(folder);
      put_reply(store, name, {.text = name});
      return put_reply(store, "shared", {.text = name});
    });
  }
  for (const auto& writer : writers) writer.wait();
  for (std::size_t i = 0; i < writers.size(); ++i) {
    EXPECT_EQ(writers[i].get(), cached_text(reader, "shared"));
    EXPECT_EQ(cached_text(reader, std::to_string(i)), std::to_string(i));
  }
}

TEST_F(StoreTest, AReaderNeitherWaitsForAWriterNorSeesItsUnfinishedWork) {
  Store store(folder);
  put_reply(store, "k", {.text = "paid"});
  const Database writer(file);
  writer.transact([&] {
    writer.execute("DELETE FROM replies");
    EXPECT_EQ(cached_text(store, "k"), "paid");
  });
  EXPECT_EQ(cached_text(store, "k"), "(none)");
}

TEST_F(StoreTest, ALockKeepsAnotherOutUntilItEnds) {
  ContextOptions options;
  options.stop.request_stop();
  // With a cancelled context, a wait ends at once.
  const Context cancelled(options);
  {
    const FileLock held(cancelled, folder / "lock", "");
    EXPECT_THROW(FileLock(cancelled, folder / "lock", ""), Stopped);
  }
  EXPECT_NO_THROW(FileLock(cancelled, folder / "lock", ""));
}

}  // namespace
}  // namespace evenhand
