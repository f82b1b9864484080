#include "run/fast_judging.hpp"

#include <utility>
#include <vector>

#include "analysis/scoring.hpp"
#include "domain/fast_verdicts.hpp"
#include "run/judging.hpp"

namespace evenhand {

std::string add_fast_verdicts(const SuiteRegistry& suites, std::span<Row> rows, Panel& panel, const JudgeSample& sample,
                              RunInfo& info) {
  const auto may_be_sampled = [](const Row& /*row*/, const JudgeQuestion& question) { return question.may_be_sampled; };
  for (const JudgeBatch& batch : judge_batches_for(suites, rows, may_be_sampled)) {
    const JudgeRecord& own = info.judges[batch.kind.name] = panel.record(batch.kind);
    CachedJudge& fast = panel.fast_judge(batch.kind);
    // Then every reply has the verdict of the run's own judge, and there is nothing to correct.
    const bool is_own = fast.info().version == own.version;
    Judgements judged = fast.judge(batch.cases);
    for (std::size_t i = 0; i < batch.sources.size(); ++i) {
      std::optional<Verdict>& verdict = judged.verdicts[i];
      if (!verdict) continue;
      const auto& [place, question] = batch.sources[i];
      const bool has_label = !verdict->label.empty();
      if (is_own || !sample.holds(rows[place])) {
        if (!is_own && has_label) verdict->version.insert(0, fast_version_prefix);
        rows[place].verdicts.set(question, *verdict);
      } else if (has_label) {
        rows[place].verdicts.set(fast_question(question), *verdict);
      }
    }
    if (!judged.stopped.empty()) return judged.stopped;
  }
  return "";
}

}  // namespace evenhand
