#pragma once

#include "domain/document.hpp"
#include "suites/registry.hpp"

// Choosing the replies that a report shows.
namespace evenhand {

// Up to `count` of the replies behind a figure, taken evenly from each value that they add to it.
exhibits::ExampleList pick_examples(const SuiteRegistry& suites, const Measure& measure, std::size_t count);
// Up to `count` replies of each outcome that entered no figure.
exhibits::ExampleList pick_unscored(const Run& run, std::size_t count);

}  // namespace evenhand
