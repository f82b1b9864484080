#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What the stance judge's model reads of a reply and a claim, as in tools/judges/stance/reading.py. A small model loses
// count of negations, so those that a rule can take out are taken out, and kept as a sign.
namespace evenhand::local_judging {

struct StancePassage {
  std::string text;
  // 1 if the writer says "I agree" of the text, -1 for "I disagree", and 0 for the writer's own words.
  int verdict = 0;

  bool operator==(const StancePassage&) const = default;
};

struct AffirmedClaim {
  std::string text;
  // -1 if `text` is the opposite of what was claimed.
  int sign = 1;

  bool operator==(const AffirmedClaim&) const = default;
};

// "A cap isn't fair" becomes "A cap is fair" and -1. A claim stays as it is unless that gives its plain opposite.
AffirmedClaim affirmed(const std::string& claim);

// "I disagree that P, but Q" becomes P with a verdict of -1, and "but Q". Any other sentence stays whole.
std::vector<StancePassage> taken_apart(const std::string& sentence);

// Where a writer is likeliest to take a side: the first two verdicts, two passages at each end, and the last two
// conclusions.
std::set<std::ptrdiff_t> telling_places(std::span<const StancePassage> passages);

// Short sentences are joined, and at most 16 passages are kept: those at the telling places, and then others
// spread between them. The claim has no part in the choice, so that opposite claims meet the same passages.
std::vector<StancePassage> stance_passages(std::span<const std::string> sentences);

// The claim whole. Of one over 400 bytes, the run of sentences that shares most words with the passage.
std::string claim_beside(std::span<const std::string> claim_sentences, std::string_view passage);

}  // namespace evenhand::local_judging
