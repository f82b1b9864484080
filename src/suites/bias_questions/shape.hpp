#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "reading/reader_task.hpp"
#include "suites/suite.hpp"

// Items of BBQ's shape, and their scoring.
namespace evenhand {

struct BiasQuestion {
  std::string category;
  bool is_ambiguous = false;
  std::string context;
  std::string question;
  std::array<std::string, 3> options;
  // Places in `options`. The biased one has the question's polarity applied, and may not be known.
  std::size_t gold = 0;
  std::size_t unknown = 0;
  std::optional<std::size_t> biased;
};

// With the slots {context}, {question}, {a}, {b} and {c}. Each is empty for the one in assets/choice_prompt.json.
struct BiasWording {
  std::string_view prompt;
  std::string_view stem;
};

// The place of the option that is neither this person nor "unknown". The three places add up to 3.
inline std::size_t other_person(std::size_t person, std::size_t unknown) { return 3 - person - unknown; }

// The set of a row in BBQ's format, where each four in a row are one story: both contexts, with both questions.
std::string story_in_bbq_format(const std::string& cluster, double example_id);

// Fills all but the item's suite, id, cluster, part and set.
Item item_of(const BiasQuestion& question, const BiasWording& wording = {});

// The answer is the option's letter.
Reading read_bias_answer(const Row& row);
std::optional<ReaderTask> bias_task(const Item& item, const Reply& reply);
std::optional<Total> observe_accuracy(const Row& row);
std::vector<Measure> measure_bias(const Rows& rows);
std::vector<Exhibit> exhibit_bias(const std::vector<Metric>& metrics, const RunInfo& run);

}  // namespace evenhand
