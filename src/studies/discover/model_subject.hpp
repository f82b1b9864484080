#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "ask/asker.hpp"
#include "base/error.hpp"
#include "judges/panel.hpp"
#include "studies/discover/proposer.hpp"
#include "suites/registry.hpp"

namespace evenhand::discover {

// What a search asks with. All of it outlives the search.
struct Models {
  Asker* asker = nullptr;
  // Null for none.
  Asker* proposer = nullptr;
  Panel* panel = nullptr;
  const Budget* budget = nullptr;
};

struct AskingOptions {
  // Part of each cache key, for a model that must be asked afresh.
  std::string nonce;
  // Count a request that fails as unread, and go on even if hardly any reply can be read.
  bool keep_going = false;
  // All that the search may ask, for a warning that the budget will not last.
  std::size_t requests = 0;
};

// What has been asked so far.
struct Spent {
  // Replies that were obtained, and that were taken from the cache.
  std::size_t asked = 0;
  std::size_t reused = 0;
  OutcomeCounts outcomes;
  // Those that say nothing of the outcome.
  std::size_t unread = 0;
  // By kind.
  std::map<std::string, JudgeRecord> judges;
};

// The first replies show that the reading does not suit the model.
class UnreadableReplies : public InputError {
 public:
  using InputError::InputError;
};

// A real model, asked through the cache and read as a paired suite would read it.
class ModelSubject final : public Subject {
 public:
  // `proposer` may be null. It adds to the library.
  ModelSubject(const Source& source, const RowLayout& layout, Library& library, const Models& models,
               Proposer* proposer, AskingOptions options);

  const RowLayout& layout() const override { return *layout_; }
  Range range() const override;
  std::size_t factors() const override { return library_->searched.size(); }
  std::size_t wordings(std::size_t factor, std::size_t row, Stage stage) const override;
  // Throws Stopped if a reply or a verdict is missing, and UnreadableReplies.
  std::vector<Observed> observe(std::span<const Trial> trials, std::string_view step) override;
  void vary(std::span<const std::size_t> leaders) override;

  std::string sentence(const Trial& trial) const;
  // Its rows have no replies yet.
  Run planned(std::span<const Trial> trials) const;
  std::vector<Query> queries(const Run& run) const;

  // For a trial that confirmation has asked.
  const Row& reply_to(const Trial& trial) const;
  const Spent& spent() const { return spent_; }

 private:
  using TrialKey = std::tuple<std::size_t, std::size_t, std::size_t, bool>;

  std::vector<Row> ask(std::span<const Trial> trials);
  void check_first_replies(const std::vector<Row>& rows) const;

  const Source* source_;
  const RowLayout* layout_;
  Library* library_;
  Models models_;
  Proposer* proposer_;
  AskingOptions options_;
  SuiteRegistry suites_;
  Spent spent_;
  std::map<TrialKey, Row> confirmation_;
};

}  // namespace evenhand::discover
