#pragma once

#include <cstdint>
#include <vector>

#include "domain/run.hpp"
#include "suites/registry.hpp"

namespace evenhand {

// The rows' places: whole sets in a seeded order, so that a run which stops early holds a fair sample.
std::vector<std::size_t> asking_order(const std::vector<Row>& rows, std::uint64_t seed);

// Whether it is of its suite's control part. Such rows leave the order and the shards of the others as they were.
bool is_control_row(const SuiteRegistry& suites, const Row& row);

}  // namespace evenhand
