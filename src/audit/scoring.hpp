#pragma once

#include <string>
#include <vector>

#include "core/run.hpp"
#include "judges/panel.hpp"
#include "suites/suite.hpp"

namespace evenhand {

// What judges must say of the row's reply. Nothing for a reply that never arrived.
std::vector<Question> questions_for(const Row& row);

// Sets the row's outcome and answer from its reply and verdicts.
void read_row(Row& row);

// Questions, gathered by the judge that answers them.
struct Docket {
  struct Source {
    std::size_t row = 0;
    std::string question;
    bool may_be_sampled = false;
  };

  JudgeKind kind;
  std::vector<Case> cases;
  // One for each case.
  std::vector<Source> sources;
};
std::vector<Docket> dockets_for(const std::vector<Row>& rows);

// The setting of a run that says how many replies its classifiers scored, if not all.
inline constexpr const char* judge_sample_setting = "classifiers scored";

// Gets the verdicts that the run's replies need, and records the judges. Returns why some are missing, or "".
std::string judge_run(Run& run, Panel& panel);

// Reads every row, then sets the run's outcome counts and metrics.
void score_run(Run& run);

}  // namespace evenhand
