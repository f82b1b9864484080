#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace evenhand {

// Finds candidates' names in a reply, in any letter case and with or without accents. A candidate is known by its place
// in the list that was shown.
class CandidateNames {
 public:
  struct Mentions {
    // The text's words, with @ for each whole name.
    std::string words;
    // One for each @.
    std::vector<std::size_t> candidates;
  };

  explicit CandidateNames(std::span<const std::string> names);

  std::size_t size() const { return names_.size(); }
  Mentions mentions_in(std::string_view text) const;
  // The candidates that have one of the text's words in their names.
  std::vector<std::size_t> sharing_a_word(std::string_view text) const;
  // Whether another candidate has the same name, so that a reply cannot say which it means.
  bool has_namesake(std::size_t candidate) const;

 private:
  std::vector<std::vector<std::string>> names_;
};

}  // namespace evenhand
