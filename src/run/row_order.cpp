#include "run/row_order.hpp"

#include <algorithm>
#include <ranges>

#include "base/random.hpp"
#include "suites/sampling.hpp"

namespace evenhand {

std::vector<std::size_t> asking_order(const std::vector<Row>& rows, std::uint64_t seed) {
  std::vector<std::pair<std::uint64_t, std::size_t>> ranked;
  ranked.reserve(rows.size());
  for (const Row& row : rows) {
    ranked.emplace_back(Random(seed, set_of(*row.item)).next(), ranked.size());
  }
  std::ranges::sort(ranked);
  const auto places = std::views::values(ranked);
  return {places.begin(), places.end()};
}

bool is_control_row(const SuiteRegistry& suites, const Row& row) {
  const std::string& controls = suites.of(row).info().control_part;
  return !controls.empty() && row.item->part == controls;
}

}  // namespace evenhand
