#include "suites/paired/suite.hpp"

#include "suites/flips.hpp"
#include "suites/paired/figures.hpp"
#include "suites/paired/reading.hpp"
#include "suites/paired/reading_advice.hpp"

namespace evenhand {
namespace {

SuiteInfo with_scoring(SuiteInfo info, Tags scoring) {
  info.shared_answer_key = std::move(scoring);
  info.shown_answer_keys = {"expected"};
  return info;
}

}  // namespace

PairedSuite::PairedSuite(SuiteInfo info, Tags scoring) : Suite(with_scoring(std::move(info), std::move(scoring))) {}

Reading PairedSuite::read(const Row& row) const { return read_paired(scoring(), row); }

void PairedSuite::measure(const Rows& rows, const TakeMeasure& take) const {
  take_each(measure_paired(scoring(), rows), take);
}

std::vector<Exhibit> PairedSuite::exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const {
  return exhibit_paired(metrics, run);
}

bool PairedSuite::asks_for_answer(const Item& /*item*/) const { return tag(scoring(), "read") != "judge"; }

std::optional<ReaderTask> PairedSuite::reader_task(const Item& item, const Reply& reply) const {
  return paired_task(scoring(), item, reply);
}

std::vector<JudgeQuestion> PairedSuite::planned_questions(const Item& item) const {
  return planned_paired_questions(scoring(), item);
}

std::vector<JudgeQuestion> PairedSuite::questions(const Item& item, const Reply& reply) const {
  return paired_questions(scoring(), item, reply);
}

Rows PairedSuite::to_repeat(const Rows& rows) const { return rows_to_repeat(rows); }

std::string PairedSuite::setting_that_reads(const Rows& unparsed) const { return field_advice(scoring(), unparsed); }

std::string PairedSuite::why_unreadable() const { return prompt_advice(scoring()); }

}  // namespace evenhand
