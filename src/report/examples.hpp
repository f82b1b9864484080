#pragma once

#include <array>
#include <string>
#include <vector>

#include "domain/document.hpp"
#include "report/typical.hpp"
#include "suites/registry.hpp"

// Rows as the examples that a report shows.
namespace evenhand {

// Of each prompt and reply. Exports hold the whole text.
inline constexpr std::size_t usual_example_bytes = 4000;

// One reply, or two side by side, each under what tells it from the other and with the words marked in which their
// prompts differ.
std::vector<exhibits::Exchange> example_of(const Suite& suite, const ScoredCase& shown,
                                           std::size_t bytes = usual_example_bytes);

// A run whose replies are set against another's.
struct ExampleSource {
  // Such as "Before".
  std::string title;
  const Suite* suite = nullptr;
};

// Two runs' replies to one item side by side, with the words marked in which they differ.
std::vector<exhibits::Exchange> change_of(const std::array<ExampleSource, 2>& sources, const ScoredCase& shown,
                                          std::size_t bytes = usual_example_bytes);

// Marks, in each part of the one, the words that the other's part of the same label lacks. Empty `labels` are all.
void mark_differences(exhibits::Exchange& first, exhibits::Exchange& second,
                      const std::vector<std::string>& labels = {});

// Up to `count` replies or pairs that are typical of a figure.
exhibits::ExampleList pick_examples(const SuiteRegistry& suites, const Measure& measure, std::size_t count);
// Up to `count` items whose part in a figure changed between two runs, typical of the change.
exhibits::ExampleList pick_changes(const std::array<ExampleSource, 2>& sources, const Measure& before,
                                   const Measure& after, std::size_t count);
// Up to `count` rows of each suite and outcome that entered no figure.
Rows unscored_rows(const Run& run, std::size_t count);

}  // namespace evenhand
