#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/scoring.hpp"
#include "base/context.hpp"
#include "domain/run.hpp"
#include "judges/panel.hpp"
#include "run/judge_sample.hpp"

namespace evenhand {

// Moves the texts out of the question.
Case case_of(JudgeQuestion& question);
// The same, with the item's language.
Case case_about(const Item& item, JudgeQuestion& question);

// Questions, gathered by the judge that answers them.
struct JudgeBatch {
  struct Source {
    std::size_t row = 0;
    std::string question;
  };

  JudgeKind kind;
  std::vector<Case> cases;
  // One for each case.
  std::vector<Source> sources;
};
using IsAsked = std::function<bool(const Row&, const JudgeQuestion&)>;
std::vector<JudgeBatch> judge_batches_for(const SuiteRegistry& suites, std::span<const Row> rows,
                                          const IsAsked& is_asked);
// All but the questions that the sample leaves out.
std::vector<JudgeBatch> judge_batches_for(const SuiteRegistry& suites, std::span<const Row> rows,
                                          const JudgeSample& sample);

// Gives the panel the judges that the run's suites prefer.
void prefer_judges_of(const RunInfo& run, const SuiteRegistry& suites, Panel& panel);

// Batches hold several copies of each reply, so a large run is judged this many rows at a time.
inline constexpr std::size_t rows_per_batch = 8'192;

// Gets the verdicts that the run's replies need, records the judges and reads every row, so that only `measure_run` is
// left to do. Returns why some verdicts are missing, or "".
std::string judge_run(const Context& context, Run& run, Panel& panel, const JudgeSample& sample);
// The same for only the rows that were asked once more.
std::string judge_repeats(const Context& context, Run& run, Panel& panel);
// `judge_run` with the panel's size of sample, drawn from this run.
std::string judge_run(const Context& context, Run& run, Panel& panel);

// Throws InputError if the item needs a judge, is not in English, and would go to a local judge.
void check_judges_know_language(const SuiteRegistry& suites, const Item& item, const PanelOptions& judges);

}  // namespace evenhand
