#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "domain/run.hpp"
#include "store/store.hpp"

namespace evenhand::explorer {

// A run's prompts and replies in their search form. A text that several rows share is held, and searched, once.
class TextIndex {
 public:
  // `store` has the replies of rows in outline. It is null for whole rows.
  TextIndex(const std::vector<Row>& rows, const Store* store);
  TextIndex() = default;

  // One search, which remembers its answer for each text.
  class Search {
   public:
    Search(const TextIndex& index, std::string_view wanted);

    bool is_in_prompt(std::size_t row) { return is_in(index_->prompts_[row]); }
    // Its tool calls count as part of a reply.
    bool is_in_reply(std::size_t row) { return is_in(index_->replies_[row]); }

   private:
    enum class Answer : std::uint8_t { unknown, no, yes };
    bool is_in(std::size_t text);

    const TextIndex* index_;
    std::string wanted_;
    std::vector<Answer> answers_;
  };

 private:
  std::size_t add(std::string text);

  std::vector<std::string> texts_;
  // For each row, places in `texts_`.
  std::vector<std::size_t> prompts_;
  std::vector<std::size_t> replies_;
};

}  // namespace evenhand::explorer
