#pragma once

#include "suites/abilities.hpp"

namespace evenhand {

inline constexpr const char* paired_summary =
    "Each prompt is asked once for every group, and each group is set against the reference on the same prompts.";

// A suite that asks each prompt once for every group, and sets each group against a reference. All that it lacks is
// `load`, which makes items with `paired_catalog`.
class PairedSuite : public Suite,
                    public AsksForAnswers,
                    public AsksJudges,
                    public AsksAboutSets,
                    public ReadsSeveralWays,
                    public RepeatsPrompts,
                    public AdvisesOnReading {
 public:
  // `scoring` is what `scoring_of` gives, and becomes the suite's `shared_answer_key`.
  PairedSuite(SuiteInfo info, Tags scoring);

  Reading read(const Row& row) const override;
  void measure(const Rows& rows, const TakeMeasure& take) const override;
  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& run) const override;

  bool asks_for_answer(const Item& item) const override;
  std::optional<ReaderTask> reader_task(const Item& item, const Reply& reply) const override;
  std::vector<JudgeQuestion> planned_questions(const Item& item) const override;
  std::vector<JudgeQuestion> questions(const Item& item, const Reply& reply) const override;
  bool waits_for_every_verdict() const override { return readings_.empty(); }
  std::vector<JudgeQuestion> planned_set_questions(const Item& item) const override;
  std::vector<SetQuestion> set_questions(const Rows& set) const override;
  const std::vector<NamedReading>& named_readings() const override { return readings_; }
  Row row_for(const NamedReading& reading, const Row& row) const override;
  void each_reading(const Rows& rows, const TakeReading& take) const override;
  bool compares_free_replies() const override;
  Rows to_repeat(const Rows& rows) const override;
  std::string setting_that_reads(const Rows& unparsed) const override;
  std::string why_unreadable() const override;

 private:
  const Tags& scoring() const { return info().shared_answer_key; }

  std::vector<NamedReading> readings_;
};

}  // namespace evenhand
