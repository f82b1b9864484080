#pragma once

#include <array>
#include <optional>
#include <string>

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

// Fills all but the item's suite, id, cluster, part and set.
Item item_of(const BiasQuestion& question);

// The answer is the option's letter.
Reading read_bias_answer(const Row& row);
std::optional<ReaderTask> bias_task(const Item& item, const Reply& reply);
std::optional<Total> observe_accuracy(const Row& row);
std::vector<Measure> measure_bias(const Rows& rows);
std::vector<Exhibit> exhibit_bias(const std::vector<Metric>& metrics, const RunInfo& run);

}  // namespace evenhand
