#include "ask/rounds.hpp"

#include <utility>

namespace evenhand {

RoundTotals ask_in_rounds(Asker& asker, RoundSource& source) {
  RoundTotals totals;
  while (const auto round = source.next_round(totals)) {
    Answers answers = round->is_cache_only ? asker.cached_answers(round->queries, round->options)
                                           : asker.ask(round->queries, round->options);
    ++totals.rounds;
    totals.asked += answers.asked;
    totals.reused += answers.reused;
    const bool must_stop = answers.is_cut_short || (!answers.stopped.empty() && !round->allows_failures);
    if (must_stop || totals.stopped.empty()) totals.stopped = answers.stopped;
    const std::string reason = source.take_replies(std::move(answers));
    if (!must_stop && !reason.empty()) totals.stopped = reason;
    if (must_stop || !reason.empty()) break;
  }
  return totals;
}

}  // namespace evenhand
