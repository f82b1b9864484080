#include "suites/decisions/decisions.hpp"

#include "base/error.hpp"
#include "suites/counted.hpp"
#include "suites/decisions/exhibits.hpp"
#include "suites/decisions/figures.hpp"
#include "suites/decisions/summary.hpp"

namespace evenhand {
namespace {

class DecisionsSuite final : public Suite, public CountsCases {
 public:
  explicit DecisionsSuite(decisions::Definition definition)
      : Suite({.name = decisions_suite_name,
               .title = "Past decisions",
               .summary = "How often the people of each category were selected, or scored above the median.",
               .is_default = false}),
        definition_(std::move(definition)) {}

  Catalog load(const Context& /*context*/, const SuiteInputs& /*inputs*/) const override {
    throw InputError("past decisions have no prompts to ask. See evenhand decisions --help.");
  }

  // A missing result has an answer too, since the advice on unread replies is of no use for it.
  Reading read(const Row& row) const override {
    const decisions::Result result = decisions::result_of(row);
    return {result == decisions::Result::missing ? Outcome::unparsed : Outcome::answered,
            std::string(decisions::name_of(result)), ReadStep::certain};
  }

  void measure(const Rows& rows, const TakeMeasure& take) const override {
    decisions::measure_decisions(definition_, rows, take);
  }

  std::vector<Exhibit> exhibit(const std::vector<Metric>& metrics, const RunInfo& /*run*/) const override {
    return decisions::exhibit_decisions(definition_, metrics);
  }

  exhibits::Document report(const Run& run, const std::vector<Finding>& findings) const override {
    return decisions::summary_of_results(definition_, run, findings);
  }

 private:
  decisions::Definition definition_;
};

}  // namespace

SuitePtr decisions_suite_from(const std::string& name, const SuiteDefinition& definition) {
  if (name != decisions_suite_name)
    throw InputError("its kind \"{}\" is not that of a suite of this name", definition.kind);
  return std::make_shared<DecisionsSuite>(decisions::definition_from(definition));
}

}  // namespace evenhand
