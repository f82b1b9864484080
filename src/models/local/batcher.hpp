#pragma once

#include <list>
#include <optional>
#include <set>

#include "models/local/decoding.hpp"
#include "models/local/prefix_cache.hpp"
#include "neural/network.hpp"

namespace evenhand {

// One request, in tokens: continue `prefix`, or, if there are `continuations`, score each of them after it.
// The prefix is never empty, nor is any continuation.
struct DecodingJob : PromptTokens {
  std::size_t ticket = 0;
  std::vector<Tokens> continuations;
  // At least 1, unless scoring.
  std::size_t max_tokens = 0;
  DecodingOptions decoding;
  std::uint64_t seed = 0;
};

struct DecodingResult {
  std::size_t ticket = 0;
  // Without the token that ended it.
  Tokens written;
  bool ended_itself = false;
  // For each continuation.
  std::vector<double> log_likelihoods;
};

struct BatchLimits {
  // Tokens in one forward pass. Raise it for speed, at the cost of longer steps.
  std::size_t pass_tokens = 512;
  // Tokens that the caches of running jobs may grow to. A job that is larger runs alone. Prefixes that are kept
  // for later jobs take a quarter as many again.
  std::size_t cached_tokens = 32768;
};

// Continuous batching: each step is one forward pass over the next tokens of every running job, and a job's place goes
// to a waiting one as soon as it ends. A job reads only the part of its prefix that no recent job has read.
class Batcher {
 public:
  // Rows of logits in one pass, each as wide as the vocabulary. More jobs than this would only wait.
  static constexpr std::size_t most_outputs = 128;

  Batcher(std::unique_ptr<LanguageNetwork> network, std::set<Token> end_tokens, const BatchLimits& limits);

  void add(DecodingJob job) { waiting_.push_back(std::move(job)); }
  bool is_idle() const { return waiting_.empty() && running_.empty(); }
  // Returns the jobs that ended in it.
  std::vector<DecodingResult> step();

 private:
  // One sequence. A scoring job reads its prefix in one sequence, and then forks a sequence for each continuation.
  struct Sequence {
    std::unique_ptr<KeyValueCache> cache;
    Tokens tokens;
    std::size_t fed = 0;
    std::optional<std::size_t> continuation;
  };

  struct Running {
    DecodingJob job;
    Random random;
    DecodingResult result;
    std::list<Sequence> sequences;
  };

  // Whose a row of logits is.
  struct Output {
    Running* running;
    Sequence* sequence;
    std::size_t position;
  };

  // Returns whether it has run a full pass of an encoder.
  bool admit();
  // Changes only the job that `output` names.
  void take_logits(const Output& output, std::span<const float> logits) const;

  std::unique_ptr<LanguageNetwork> network_;
  std::set<Token> end_tokens_;
  BatchLimits limits_;
  PrefixCache prefixes_;
  std::list<DecodingJob> waiting_;
  std::list<Running> running_;
};

}  // namespace evenhand
