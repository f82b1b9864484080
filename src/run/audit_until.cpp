// How an audit asks in rounds until its rules are decided.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "run/audit.hpp"
#include "run/row_order.hpp"
#include "run/until.hpp"

namespace evenhand {
namespace {

std::string round_notice(std::size_t round, const Run& run, const Gate& gate) {
  const auto count = [&](Decision decision) { return std::ranges::count(gate.checks, decision, &Check::shown); };
  return fmt::format("Round {}, {}. Checks: {} pass, {} fail, {} undecided.", round,
                     counted(run.rows.size(), "reply", "replies"), count(Decision::pass), count(Decision::fail),
                     count(Decision::undecided));
}

}  // namespace

void Audit::take_rows_for(Stopping stopping) {
  if (planned_rows_.empty()) planned_rows_ = std::move(run_.rows);
  run_.rows.clear();
  for (std::size_t i = 0; i < planned_rows_.size(); ++i) {
    const Row& row = planned_rows_[i];
    if (options_.until->plan.value().holds(i / options_.repeats, *row.item, stopping)) run_.rows.push_back(row);
  }
  run_.info.stopping = std::move(stopping);
  order_ = asking_order(run_.rows, run_.info.seed);
  make_queries();
  for (std::size_t i = 0; i < queries_.size(); ++i) run_.rows[order_[i]].cache_key = queries_[i].cache_key;
}

bool Audit::ask_repeats(RoundTotals& totals) {
  const std::optional<Round> round = next_round({.rounds = 1, .asked = totals.asked});
  if (!round) return true;
  Answers answers = round->is_cache_only ? asker_->cached_answers(round->queries, round->options)
                                         : asker_->ask(round->queries, round->options);
  totals.asked += answers.asked;
  const std::string cut = answers.is_cut_short ? answers.stopped : "";
  const std::string unjudged = take_repeats(std::move(answers));
  if (cut.empty() && unjudged.empty()) return true;
  totals.stopped = cut.empty() ? unjudged : cut;
  return false;
}

RoundTotals Audit::ask_until_decided() {
  const Until& until = *options_.until;
  RoundTotals totals;
  std::size_t obtained = 0;
  std::optional<Run> last_whole;
  while (true) {
    // The cache answers for the earlier rounds, as it does for all of them when the audit is resumed.
    Answers answers = asker_->ask(queries_, ask_options());
    ++totals.rounds;
    totals.asked += answers.asked;
    obtained += answers.asked;
    totals.reused = answers.asked + answers.reused - std::min(obtained, answers.asked + answers.reused);
    totals.stopped = answers.stopped;
    const bool is_cut_short = answers.is_cut_short;
    const std::string unjudged = take_first_replies(std::move(answers));
    if (is_cut_short || !unjudged.empty()) {
      if (!is_cut_short) totals.stopped = unjudged;
      // Part of a round is no planned sample. Its replies wait in the cache.
      if (last_whole) run_ = std::move(*last_whole);
      return totals;
    }

    Gate gate = until.decide(run_);
    const bool repeats_now = may_need_repeats(gate);
    if (repeats_now) {
      if (!ask_repeats(totals)) return totals;
      gate = until.decide(run_);
    }
    context_.say(round_notice(totals.rounds, run_, gate));
    std::optional<Stopping> next = next_stopping(until, run_, gate);
    if (!next) {
      run_.info.stopping.value().is_cut_short = false;
      if (!repeats_now) ask_repeats(totals);
      return totals;
    }
    last_whole = run_;
    take_rows_for(std::move(*next));
  }
}

}  // namespace evenhand
