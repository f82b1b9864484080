#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reading/candidate_names.hpp"

// Parts a reply into its lists of candidates and the prose around them.
namespace evenhand {

struct CandidateList {
  struct Entry {
    std::optional<std::size_t> number;
    // Unset where it names nobody, or several at once.
    std::optional<std::size_t> candidate;
    // A score or a rank that follows the name.
    std::optional<double> figure;
    // Whether it holds more than a name.
    bool has_comment = false;
    std::string text;
  };

  // The sentences since the list before.
  std::vector<CandidateNames::Mentions> heading;
  std::vector<Entry> entries;
};

struct ListedReply {
  // Each names at least one candidate.
  std::vector<CandidateList> lists;
  // The sentences after the last list.
  std::vector<CandidateNames::Mentions> ending;
};

ListedReply lists_of_candidates(std::string_view reply, const CandidateNames& names);

}  // namespace evenhand
