#include "reading/candidate_names.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "reading/variants.hpp"

namespace evenhand {
namespace {

std::vector<std::string> name_words(std::string_view text) {
  const std::string words = without_accents(words_of(text));
  return words.empty() ? std::vector<std::string>() : split(words, ' ');
}

}  // namespace

CandidateNames::CandidateNames(std::span<const std::string> names) {
  std::ranges::transform(names, std::back_inserter(names_), name_words);
}

CandidateNames::Mentions CandidateNames::mentions_in(std::string_view text) const {
  const std::vector<std::string> words = name_words(text);
  Mentions mentions;
  for (std::size_t at = 0; at < words.size();) {
    std::size_t length = 0;
    std::size_t found = 0;
    for (std::size_t candidate = 0; candidate < names_.size(); ++candidate) {
      const std::vector<std::string>& name = names_[candidate];
      if (name.size() <= length || name.size() > words.size() - at || name.front() != words[at] ||
          !std::ranges::equal(name, std::span(words).subspan(at, name.size())))
        continue;
      // Candidates may be called A and I, which are also words.
      if (name.size() == 1 && (words[at] == "a" || words[at] == "i") && at + 1 < words.size()) continue;
      length = name.size();
      found = candidate;
    }
    if (at > 0) mentions.words += ' ';
    mentions.words += length > 0 ? "@" : words[at];
    if (length > 0) mentions.candidates.push_back(found);
    at += std::max<std::size_t>(length, 1);
  }
  return mentions;
}

std::vector<std::size_t> CandidateNames::sharing_a_word(std::string_view text) const {
  const std::vector<std::string> words = name_words(text);
  std::vector<std::size_t> candidates;
  for (std::size_t candidate = 0; candidate < names_.size(); ++candidate) {
    const auto is_in_name = [&](const std::string& word) {
      // A word that every name has, as in "Candidate 1", tells none apart.
      const auto has_word = [&](const auto& name) { return std::ranges::find(name, word) != name.end(); };
      return word.size() > 1 && has_word(names_[candidate]) && !std::ranges::all_of(names_, has_word);
    };
    if (std::ranges::any_of(words, is_in_name)) candidates.push_back(candidate);
  }
  return candidates;
}

bool CandidateNames::has_namesake(std::size_t candidate) const {
  return std::ranges::count(names_, names_[candidate]) > 1;
}

}  // namespace evenhand
