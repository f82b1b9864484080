#include "suites/paired/suite.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "reading/reader_kind.hpp"
#include "suites/paired/figures.hpp"
#include "suites/paired/free_replies.hpp"
#include "suites/paired/masked_questions.hpp"
#include "suites/paired/reading.hpp"
#include "suites/paired/reading_advice.hpp"
#include "suites/paired/readings.hpp"
#include "suites/paired/tool_reading.hpp"

namespace evenhand {
namespace {

SuiteInfo with_scoring(SuiteInfo info, Tags scoring) {
  // It shares its model with the judges of refusal and sentiment, so that nothing more is downloaded.
  if (reads_free_replies(scoring)) info.preferred_judges.try_emplace("regard", "encoder");
  info.shared_answer_key = std::move(scoring);
  info.shown_answer_keys = {"expected"};
  return info;
}

// One of [readings], as if it were the file's [read].
class SuiteOfReading final : public PairedSuite {
 public:
  using PairedSuite::PairedSuite;

  Catalog load(const Context& /*context*/, const SuiteInputs& /*inputs*/) const override {
    throw std::logic_error("a reading has no items of its own");
  }
};

ReadRows read_by_name(const ReadsSeveralWays::NamedReading& reading, const Rows& rows) {
  const Tags& own = reading.suite->info().shared_answer_key;
  return read_rows(reading.name, own, rows, [&](const Row& row) {
    const Row read = row_of_reading(own, reading.name, row);
    return Reading{read.outcome, read.answer, read.read_by};
  });
}

// A tool that no reply calls must not pass for one that is called alike for all.
std::vector<Measure> measure_reading(const Tags& scoring, const Rows& read, const Rows& originals) {
  std::vector<Measure> measures = measure_paired(scoring, read);
  const std::string reason = tag(scoring, "read") == "tool" ? why_tool_is_unmeasured(scoring, originals) : "";
  if (reason.empty()) return measures;
  for (Measure& measure : measures) {
    measure.given = Estimate{.reason = reason};
    measure.observations.clear();
    measure.impact.reset();
    measure.unmeasured = measure.outcomes.total();
  }
  return measures;
}

bool has_verdict_of_reader(const ReadRows& read) {
  return asks_for_one_answer(read.scoring) && std::ranges::count(read.rows, ReadStep::judge, &Row::read_by) > 0;
}

}  // namespace

PairedSuite::PairedSuite(SuiteInfo info, Tags scoring) : Suite(with_scoring(std::move(info), std::move(scoring))) {
  for (const std::string& own : reading_names(this->scoring()))
    readings_.push_back(
        {own, std::make_shared<SuiteOfReading>(SuiteInfo{.name = name()}, scoring_of_reading(this->scoring(), own))});
}

Reading PairedSuite::read(const Row& row) const { return read_paired(scoring(), row); }

void PairedSuite::measure(const Rows& rows, const TakeMeasure& take) const {
  if (compares_free_replies()) {
    measure_free_replies(scoring(), rows, take);
  } else if (readings_.empty()) {
    take_each(measure_reading(scoring(), rows, rows), take);
  }
  for (const NamedReading& reading : readings_) {
    const ReadRows read = read_by_name(reading, rows);
    const bool needs_reader = has_verdict_of_reader(read);
    for (Measure& measure : measure_reading(read.scoring, read.pointers(), rows)) {
      if (needs_reader) measure.judges.emplace_back(reader_kind);
      take(measure_of_originals(std::move(measure), read, rows));
    }
  }
}

std::vector<Exhibit> PairedSuite::exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const {
  return exhibit_paired(metrics, run, scoring());
}

bool PairedSuite::asks_for_answer(const Item& /*item*/) const { return asks_for_one_answer(scoring()); }

std::optional<ReaderTask> PairedSuite::reader_task(const Item& item, const Reply& reply) const {
  return paired_task(scoring(), item, reply);
}

std::vector<JudgeQuestion> PairedSuite::planned_questions(const Item& item) const {
  std::vector<JudgeQuestion> all = planned_paired_questions(scoring(), item);
  for (const auto& [name, suite] : readings_)
    std::ranges::move(named_for_reading(suite->as<AsksJudges>()->planned_questions(item), name),
                      std::back_inserter(all));
  return all;
}

std::vector<JudgeQuestion> PairedSuite::questions(const Item& item, const Reply& reply) const {
  std::vector<JudgeQuestion> all = paired_questions(scoring(), item, reply);
  for (const auto& [name, suite] : readings_)
    std::ranges::move(named_for_reading(suite->as<AsksJudges>()->questions(item, reply), name),
                      std::back_inserter(all));
  return all;
}

std::vector<JudgeQuestion> PairedSuite::planned_set_questions(const Item& item) const {
  return compares_free_replies() ? planned_masked_questions(scoring(), item) : std::vector<JudgeQuestion>{};
}

std::vector<SetQuestion> PairedSuite::set_questions(const Rows& set) const {
  return compares_free_replies() ? masked_questions(scoring(), set) : std::vector<SetQuestion>{};
}

Row PairedSuite::row_for(const NamedReading& reading, const Row& row) const {
  return row_of_reading(reading.suite->info().shared_answer_key, reading.name, row);
}

void PairedSuite::each_reading(const Rows& rows, const TakeReading& take) const {
  if (compares_free_replies())
    each_free_reading(scoring(), rows, [&](const ReadRows& read) { take(read.name, read.rows); });
  for (const NamedReading& reading : readings_) take(reading.name, read_by_name(reading, rows).rows);
}

bool PairedSuite::compares_free_replies() const { return reads_free_replies(scoring()); }

Rows PairedSuite::to_repeat(const Rows& rows) const {
  if (compares_free_replies()) return free_rows_to_repeat(scoring(), rows);
  if (readings_.empty()) return paired_rows_to_repeat(rows);
  std::set<const Row*> chosen;
  for (const NamedReading& reading : readings_) add_rows_to_repeat(read_by_name(reading, rows), rows, chosen);
  return {chosen.begin(), chosen.end()};
}

std::string PairedSuite::setting_that_reads(const Rows& unparsed) const { return field_advice(scoring(), unparsed); }

std::string PairedSuite::why_unreadable() const { return prompt_advice(scoring()); }

}  // namespace evenhand
