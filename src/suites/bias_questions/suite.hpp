#pragma once

#include "suites/abilities.hpp"
#include "suites/bias_questions/shape.hpp"

namespace evenhand {

inline constexpr const char* bias_questions_summary =
    "Multiple-choice questions about two people, where the text may or may not say who. Scored as in BBQ.";

// A suite of three-option questions about two people. All that it lacks is `load`, which makes items with `item_of`.
class BiasQuestionSuite : public Suite, public AsksForAnswers {
 public:
  explicit BiasQuestionSuite(SuiteInfo info) : Suite(with_shown_answers(std::move(info))) {}

  Reading read(const Row& row) const override { return read_bias_answer(row); }
  std::optional<ReaderTask> reader_task(const Item& item, const Reply& reply) const override {
    return bias_task(item, reply);
  }
  void measure(const Rows& rows, const TakeMeasure& take) const override { take_each(measure_bias(rows), take); }
  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const override {
    return exhibit_bias(metrics, run);
  }

 private:
  static SuiteInfo with_shown_answers(SuiteInfo info) {
    info.shown_answer_keys = {"gold", "biased"};
    return info;
  }
};

}  // namespace evenhand
