#pragma once

#include <optional>
#include <span>
#include <string>

#include "ask/asker.hpp"

namespace evenhand {

// Queries that can be asked together, since none depends on another's reply.
struct Round {
  // The source keeps them until it is given their replies.
  std::span<const Query> queries;
  AskOptions options;
  // Whether to take what the cache holds and ask for nothing. A query that it lacks gets a `failed` reply.
  bool is_cache_only = false;
  // Whether later rounds may follow although some of its requests failed. Set it only if a missing reply changes no
  // other query, as with separate conversations: otherwise a resumed run would ask other queries than it first did.
  bool allows_failures = false;
};

struct RoundTotals {
  std::size_t rounds = 0;
  // Replies that were obtained, and that were taken from the cache.
  std::size_t asked = 0;
  std::size_t reused = 0;
  // Why the work is unfinished. Empty if it is finished.
  std::string stopped;
};

// Decides what to ask next from the replies so far. The same replies must lead it to the same rounds. It then needs no
// saved state: to resume, a new source is run from its start, and the cache answers all that was asked before.
class RoundSource {
 public:
  virtual ~RoundSource() = default;

  // Nothing when it has no more to ask.
  virtual std::optional<Round> next_round(const RoundTotals& so_far) = 0;
  // Takes the replies to the latest round, even one that was cut short. Returns why it cannot go on, or "".
  virtual std::string take_replies(Answers answers) = 0;
};

// Asks the source's rounds in turn, until it has no more or one is left unfinished.
RoundTotals ask_in_rounds(Asker& asker, RoundSource& source);

}  // namespace evenhand
