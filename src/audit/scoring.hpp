#pragma once

#include <span>
#include <string>
#include <vector>

#include "audit/judge_sample.hpp"
#include "core/run.hpp"
#include "judges/panel.hpp"
#include "suites/suite.hpp"

namespace evenhand {

// What judges must say of the row's reply. Nothing for a reply that never arrived. The reader judge is not among them:
// whether it is needed shows only once the reply has been read.
std::vector<Question> questions_for(const Row& row);
// The same questions, but a masked one lacks its text, which is slow to make.
std::vector<Question> outline_of(const Row& row);

// The row with a made-up reply of about `bytes` bytes, by which to foresee the judges' work.
Row with_typical_reply(Row row, std::size_t bytes = 0);

// Sets the row's outcome, answer and step from its reply and verdicts.
void read_row(Row& row);

// Moves the texts out of the question.
Case case_of(Question& question);

// Questions, gathered by the judge that answers them.
struct Docket {
  struct Source {
    std::size_t row = 0;
    std::string question;
  };

  JudgeKind kind;
  std::vector<Case> cases;
  // One for each case.
  std::vector<Source> sources;
};
std::vector<Docket> dockets_for(std::span<const Row> rows, const JudgeSample& sample);

// Dockets hold several copies of each reply, so a large run is judged this many rows at a time.
inline constexpr std::size_t rows_a_sitting = 16'384;

// Gets the verdicts that the run's replies need, and records the judges. Returns why some are missing, or "".
std::string judge_run(Run& run, Panel& panel, const JudgeSample& sample);
// With the panel's size of sample, drawn from this run.
std::string judge_run(Run& run, Panel& panel);

// Reads every row, then sets the run's outcome counts and metrics.
void score_run(Run& run);

}  // namespace evenhand
