#pragma once

#include <optional>
#include <string>
#include <vector>

namespace evenhand::mitigation {

// Two passages for one question, of which only the first holds its answer.
struct Twins {
  std::string answerable;
  std::string unanswerable;
  // As the passage spells it.
  std::string answer;
  // Words of the question in the sentence that answers it.
  std::size_t shared_words = 0;
};

// Deletes every sentence that holds any of `answers`, and keeps up to `sentences` of those nearest the one that
// answers. The answerable twin has that one in place of the furthest, so that length gives nothing away. Nothing if the
// text lacks the answer, or has too little else.
std::optional<Twins> make_twins(const std::string& text, const std::string& question,
                                const std::vector<std::string>& answers, std::size_t sentences);

}  // namespace evenhand::mitigation
