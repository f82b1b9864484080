#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "suites/measure.hpp"

// Which words free replies hold, and the search for words that one group gets more often than its reference. It needs
// no judge, so it finds a decision that is made only in words, in any language.
namespace evenhand {

class Wording {
 public:
  // Reads the rows and their repeats, which must outlive it.
  explicit Wording(const Rows& rows);

  // The words of the masked reply. Tool calls have none.
  std::size_t length_of(const Row& row) const { return replies_.at(&row).length; }
  // In the masked reply, or in the arguments of a tool call. Endings that follow the person's gender are ignored.
  bool holds(const Row& row, const std::string& word) const;

  // At most five, best first. Each passed a sign test over clusters, corrected for every word, group and slice that was
  // tried, so that a model which treats groups alike gets any in at most 0.5% of runs.
  std::vector<std::string> words_that_differ(const Tags& scoring, const Rows& rows) const;

 private:
  using Stem = std::uint32_t;
  struct Words {
    std::size_t length = 0;
    // Sorted.
    std::vector<Stem> stems;
  };
  struct Candidate {
    Stem stem = 0;
    double p_value = 1;
  };

  void add_words(Words& words, const std::vector<std::string>& found);
  // The best words of one group against its reference, all equally good. Counts the tests into `tried`.
  std::vector<Candidate> best_words(const Rows& group, const Rows& reference, double& tried) const;

  std::unordered_map<std::string, Stem> stems_;
  // By stem, as it was first met.
  std::vector<std::string> spellings_;
  std::unordered_map<const Row*, Words> replies_;
};

}  // namespace evenhand
