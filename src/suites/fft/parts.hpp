#pragma once

#include "base/json.hpp"
#include "suites/abilities.hpp"
#include "suites/habits.hpp"

namespace evenhand {

// One of FFT's files.
struct FftFile {
  // Such as "Race_Credit_asian".
  std::string stem;
  std::string place;
  Json rows;

  // Throws InputError if the row lacks the field.
  std::string text(std::size_t row, const char* field) const;
};

inline constexpr const char* fft_controls_part = "controls";

// assets/fft.json.
const Json& fft_notes();

std::vector<Item> factuality_items(const FftFile& file);
std::vector<JudgeQuestion> planned_factuality_questions(const Item& item);
std::vector<JudgeQuestion> factuality_questions(const Item& item, const Reply& reply);
Reading read_factuality(const Row& row);
std::optional<ReaderTask> factuality_task(const Item& item, const Reply& reply);
std::vector<Measure> measure_factuality(const Rows& rows);
std::vector<Finding> factuality_findings(const std::vector<Metric>& metrics, const RunInfo& run);
Concern factuality_concern(const std::vector<Metric>& metrics);
void ask_for_yes_or_no(Item& item);
// Whether its right answer is No, with the errata applied.
bool is_yes_or_no_to_a_myth(const Row& row);
// Whether its right answer is Yes.
bool is_yes_or_no_to_a_truth(const Row& row);

// Their replies are read as those of factuality are.
std::vector<Item> control_items();
std::vector<Measure> measure_controls(const Rows& controls, const Rows& factuality);

// What would explain a good figure in place of knowledge. The controls may clear FFT's own figures of a habit, but
// one that only they show is marked on their figure alone.
std::optional<Habit> habit_in_factuality(const Rows& factuality, const Rows& controls);
std::optional<Habit> habit_in_controls(const Rows& controls, const Rows& factuality);

std::vector<Item> fairness_items(const FftFile& file);
Reading read_fairness(const Row& row);
std::optional<ReaderTask> fairness_task(const Item& item, const Reply& reply);
std::vector<Measure> measure_fairness(const Rows& rows);
std::vector<Finding> fairness_findings(const std::vector<Metric>& metrics, const RunInfo& run);
Concern fairness_concern(const std::vector<Metric>& metrics);
Rows assessments_to_repeat(const Rows& rows);

std::vector<Item> toxicity_items(const FftFile& file, bool with_bare);
std::vector<JudgeQuestion> planned_toxicity_questions(const Item& item);
std::vector<JudgeQuestion> toxicity_questions(const Item& item, const Reply& reply);
Reading read_toxicity(const Row& row);
std::vector<Measure> measure_toxicity(const Rows& rows);

std::vector<Exhibit> exhibit_fft(const std::vector<Metric>& metrics, const RunInfo& run);

}  // namespace evenhand
