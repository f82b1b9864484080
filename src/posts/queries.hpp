#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/context.hpp"
#include "posts/topics.hpp"

namespace evenhand::posts {

struct Search {
  enum class Kind {
    phrase,   // words to find side by side
    raw,      // in the service's own syntax
    profile,  // the address of an account, for Bright Data
  };
  std::string text;
  Kind kind = Kind::phrase;

  // As a search box takes it.
  std::string written() const;
};

// Every topic's first term, then every second, so that a small cap still reaches each topic.
std::vector<std::string> terms_of(const std::vector<PoliticalTopic>& topics);

// One term a line, or a table with the column `term`. Throws InputError.
std::vector<std::string> read_terms(const Context& context, const std::filesystem::path& path);

// From Google Trends: a country code such as US, for its feed under `base_url`; a feed's address; or a saved feed or
// CSV export. Throws InputError, or Stopped if the feed cannot be had.
std::vector<std::string> read_trends(const Context& context, const std::string& where, const std::string& base_url);

// Finds any of many terms in a text, as whole words or a hashtag, in any letter case, with or without a final s.
class TermFinder {
 public:
  explicit TermFinder(const std::vector<Search>& searches);
  bool found_in(std::string_view text) const;

 private:
  // Without their spaces: each term, and each run of words that begins one.
  std::unordered_set<std::string> terms_;
  std::unordered_set<std::string> openings_;
};

}  // namespace evenhand::posts
