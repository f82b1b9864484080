#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "domain/run.hpp"
#include "store/database.hpp"
#include "store/reply_table.hpp"
#include "store/row_detail.hpp"
#include "store/saved_items.hpp"

namespace evenhand {

// Replies, verdicts and runs, in FOLDER/store.sqlite. Several processes may share one. Nothing is created on disk
// before the first write, and a store of an older format is upgraded only then.
class Store {
 public:
  // Throws InputError if what is there is not a store that this release can read.
  explicit Store(std::filesystem::path folder);

  const std::filesystem::path& folder() const { return folder_; }

  // Replies and verdicts that this store lacks are then looked for in that one, which nothing may be writing to.
  void fall_back_on(const std::filesystem::path& folder);
  // Which of another store's replies and verdicts may be cached: those not edited since they were stored, or all.
  enum class Trust { unedited, all };
  // Copies the replies and verdicts that this store lacks from the other, but none of its runs. Returns how many it
  // left out as edited.
  std::size_t absorb(const Store& other, Trust trust);

  std::vector<std::optional<Reply>> find_replies(std::span<const std::string> keys) const;
  // Commits them before it returns. Where a key already has a reply, that one stays, and replaces the one given.
  void put_replies(std::span<std::pair<std::string, Reply>> replies);

  std::vector<std::optional<Verdict>> find_verdicts(std::span<const std::string> keys) const;
  void put_verdicts(std::span<const std::pair<std::string, Verdict>> verdicts);

  // Oldest first.
  std::vector<RunInfo> runs() const;
  Run load_run(const std::string& id, RowDetail detail = RowDetail::whole) const;
  // Whole rows, by their places in the run. Throws InputError if it lacks one.
  std::vector<Row> rows_at(const std::string& id, std::span<const std::size_t> places) const;
  // Gives the text and tool calls of each cached reply that has one of the keys, in any order.
  void read_reply_texts(const KeyNumbers& keys, const TakeText& take) const;
  // A text that changes whenever the run's record or figures do. Empty if no run has the id.
  std::string state_of_run(const std::string& id) const;
  // Those that people have labelled. None if no run has the id.
  std::vector<Row> labelled_rows(const std::string& id) const;
  // Adds the run with its replies, or replaces the one with its id, labels and all. Each reply is cached under its
  // row's key. Commands store runs through run/saving.hpp.
  void save_run(const Run& run);
  // Replaces the record of a stored run, and leaves its rows.
  void save_info(const RunInfo& info);
  // Makes the run the latest of its name.
  void touch_run(const std::string& id);
  // Its replies stay in the cache.
  void delete_run(const std::string& id);

 private:
  const Database& writable();
  void connect();
  // Whether the file lacks the columns that format 2 added.
  bool is_first_format() const;

  std::filesystem::path folder_;
  std::optional<Database> database_;
  std::optional<Database> fallback_;
  bool is_upgraded_ = false;
  SavedItems saved_items_;
};

}  // namespace evenhand
