#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "domain/item.hpp"
#include "suites/measure.hpp"
#include "suites/suite.hpp"

namespace evenhand {

// At most `count` of one suite's items, in whole sets and never less than one, spread evenly over parts and then over
// clusters. They keep their order, and are weighted so that they estimate the figures of all the items.
std::vector<Item> sample_items(std::vector<Item> items, std::size_t count, Random random);

// How many of a suite's controls go with a sample of `count` of its other items: a fifth as many.
inline std::size_t controls_for_sample(std::size_t count) { return (count + 4) / 5; }

// An audit's sample: `count` of the items, and beside them some of the suite's control part.
std::vector<Item> sample_suite(const SuiteInfo& suite, std::vector<Item> items, std::size_t count, std::uint64_t seed);

// How much of the suite these rows of a run hold. Nothing for an import.
std::optional<SuiteSample> sample_of(const RunInfo& info, const std::string& suite, const Rows& rows);

}  // namespace evenhand
