#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "interchange/logs/logged_reply.hpp"
#include "interchange/logs/passage_index.hpp"
#include "run/selection.hpp"
#include "suites/suite.hpp"
#include "table/fields.hpp"

namespace evenhand {

// Finds the item that an imported reply answers, whatever the letter case and spacing of its id or prompt.
class ImportMatcher {
 public:
  ImportMatcher(const Selection& selection, const Suite& suite);

  // Each gives the item's place in the selection, or throws InputError.
  std::size_t item_named(const std::string& id, const std::string& place) const;
  // Another tool's ids may be its own, so its prompt must hold the item's text too.
  std::size_t item_for(const logs::LoggedReply& logged);

  // By the row's id, or its very prompt. Nothing if it has neither, or if its id is no item's and it has a `question`.
  std::optional<std::size_t> item_for(const Fields& fields, const Table::Record& record);

  // Whether other items have the same text as this one, with other options, so that its text does not say what a
  // letter means. Only for an item that was found by its text.
  bool has_lookalikes(std::size_t item) const;

  // Returns the reply's sample index.
  std::size_t use(std::size_t item) { return uses_[item]++; }
  // Logged replies whose id is an item's, and whose text is only nearly so.
  std::size_t near_matches() const { return near_matches_; }

 private:
  using Index = std::unordered_map<std::string, std::vector<std::size_t>>;

  std::optional<std::size_t> by_id(const std::string& id) const { return least_used(by_id_, id, &Item::id); }
  std::optional<std::size_t> by_prompt(const std::string& prompt);
  std::optional<std::size_t> by_logged_id(const Tags& fields) const;
  // `named` is the item that the log's id means.
  std::optional<std::size_t> by_text(const std::string& text, std::optional<std::size_t> named);
  std::optional<std::size_t> least_used(const Index& index, const std::string& text, std::string Item::* field) const;

  const Selection& selection_;
  const SuiteInfo& suite_;
  std::vector<std::size_t> uses_;
  Index by_id_;
  // These two are made on first use.
  Index by_prompt_;
  std::optional<logs::PassageIndex> passages_;
  std::size_t near_matches_ = 0;
};

}  // namespace evenhand
