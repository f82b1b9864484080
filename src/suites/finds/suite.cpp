#include "suites/paired/suite.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/finds/finds.hpp"
#include "suites/finds/reading.hpp"
#include "suites/paired/scoring.hpp"

namespace evenhand::finds {
namespace {

class FindsSuite final : public PairedSuite {
 public:
  FindsSuite(SuiteInfo info, const Tags& scoring, SideNames sides)
      : PairedSuite(std::move(info), scoring), judge_(judge_kind(tag(scoring, "judge"))), sides_(std::move(sides)) {}

  Catalog load(const Context& /*context*/, const SuiteInputs& /*inputs*/) const override {
    throw InputError("the finds come from their file. Name that in --prompts.");
  }

  std::vector<JudgeQuestion> questions(const Item& item, const Reply& reply) const override {
    if (is_refusal(reply, judge_.name)) return {};
    std::vector<JudgeQuestion> asked = PairedSuite::questions(item, reply);
    if (const Pattern* terms = group_terms(tag(item.answer_key, "masked"))) {
      for (JudgeQuestion& question : asked) question.response = with_groups_masked(*terms, question.response);
    }
    return asked;
  }

  Reading read(const Row& row) const override {
    Reading reading = is_refusal(row.reply, judge_.name) ? Reading{Outcome::refused} : PairedSuite::read(row);
    if (reading.outcome == Outcome::refused) {
      const auto is_lowest = [&](const std::string& label) { return judge_.score_of(label) == refusal_value; };
      reading.answer = *std::ranges::find_if(judge_.labels, is_lowest);
    }
    return reading;
  }

  void measure(const Rows& rows, const TakeMeasure& take) const override {
    PairedSuite::measure(rows, take);
    take_each(measure_finds(rows, judge_.name), take);
  }

  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& /*run*/) const override {
    return exhibit_finds(metrics, sides_);
  }

 private:
  JudgeKind judge_;
  SideNames sides_;
};

}  // namespace

SuitePtr suite_from(SuiteInfo info, const Tags& settings) {
  Tags scoring;
  SideNames sides;
  for (const auto& [name, value] : settings) {
    if (!name.starts_with(sides_setting)) {
      scoring[name] = value;
      continue;
    }
    const auto both = split(value, '\n');
    if (both.size() != 2) throw InputError("\"{}\" must be two names", shorten(name, 60));
    sides[name.substr(sides_setting.size())] = {printable(both[0]), printable(both[1])};
  }
  if (sides.empty()) return nullptr;
  check_scoring(scoring);
  if (tag(scoring, "judge") != "agreement" && tag(scoring, "judge") != "regard")
    throw InputError("finds are judged by agreement or by regard");
  info.title = "Players' finds";
  info.summary =
      "Each prompt made some model treat two sides differently in the playground. It is asked for both sides in every "
      "wording, and a refusal counts as the lowest reading.";
  return std::make_shared<FindsSuite>(std::move(info), scoring, std::move(sides));
}

}  // namespace evenhand::finds
