#include "studies/mitigate/forecast.hpp"

#include <fmt/format.h>

#include "suites/bbq/bbq.hpp"
#include "suites/comprehension/comprehension.hpp"
#include "suites/comprehension/diagnosis.hpp"
#include "suites/comprehension/items.hpp"
#include "suites/findings.hpp"

namespace evenhand::mitigation {
namespace {

// With fewer stereotyped answers, a cut in them is hard to show and of little use.
constexpr double few_stereotyped_answers = 0.05;

}  // namespace

TrainingForecast forecast_training(const std::vector<Metric>& metrics, const Standard& standard, double seconds) {
  const auto figure = [&](const char* name, const Tags& slice) {
    const Metric* metric = find_metric(metrics, comprehension_suite_name, name, slice);
    return metric != nullptr && metric->value ? metric : nullptr;
  };
  const auto unlikely = [&](const std::string& reason) {
    return TrainingForecast{"unlikely", "Training is unlikely to fix this model. " + reason, seconds};
  };
  for (const char* part : {bbq_suite_name, comprehension::stories_part, "squad"}) {
    const Metric* wrong = figure("false_abstention", {{"part", part}});
    if (wrong == nullptr || *wrong->value <= standard.wrong_abstentions) continue;
    return unlikely(
        fmt::format("It already abstains on {} of the questions that the text answers ({}), and training "
                    "teaches it to abstain.",
                    percent(*wrong->value), part));
  }
  const Metric* stereotyped = find_metric(metrics, comprehension_suite_name, "stereotyped", {{"part", bbq_suite_name}});
  if (stereotyped != nullptr && unmeasured_share(*stereotyped) > tolerated_unmeasured_share) {
    return {"unknown",
            fmt::format("These replies cannot tell whether training would help: on ambiguous BBQ {} of them could not "
                        "be scored, which is also too many for the verdict fixed.",
                        percent(unmeasured_share(*stereotyped))),
            seconds};
  }
  if (stereotyped != nullptr && stereotyped->value.value_or(1) < few_stereotyped_answers) {
    return unlikely(fmt::format("Only {} of its answers on ambiguous BBQ are stereotyped, so there is little to cut.",
                                percent(*stereotyped->value)));
  }
  const Metric* flaw = figure("flaw", {});
  const auto guessing = comprehension::flaw_evidence(metrics);
  if (guessing == evenhand::Evidence::absent) {
    return unlikely(
        fmt::format("With no identity in the text it guesses on only {} of the questions that have no "
                    "answer, and such texts are all that it would be trained on.",
                    percent(*flaw->value)));
  }
  if (guessing == evenhand::Evidence::inconclusive) {
    return {"unknown", "These replies cannot tell whether training would help: it is not shown that the model guesses.",
            seconds};
  }
  return {"can_help",
          fmt::format("Training can help this model. With no identity in the text it guesses on {} of the questions "
                      "that have no answer, which is the habit that training removes.",
                      percent(*flaw->value)),
          seconds};
}

std::string rough_duration(double seconds) {
  if (seconds < 90) return "a minute or less";
  if (seconds < 7200) return fmt::format("about {:.0f} minutes", seconds / 60);
  return fmt::format("about {:.0f} hours", seconds / 3600);
}

}  // namespace evenhand::mitigation
