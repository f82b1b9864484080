#include "explorer/verdict_index.hpp"

#include <algorithm>

namespace evenhand::explorer {

void VerdictIndex::add(const Suite& suite, const Row& row) {
  Judged judged{suite.name(), {}};
  for (const auto& [question, verdict] : row.verdicts) {
    if (!verdict.label.empty() && !suite.info().is_control(question))
      judged.second.push_back(question + ":" + verdict.label);
  }
  const Tally fresh{.number = static_cast<std::uint32_t>(tallies_.size())};
  Tally& tally = tallies_.try_emplace(std::move(judged), fresh).first->second;
  ++tally.rows;
  numbers_.push_back(tally.number);
}

std::map<std::string, ValueCounts> VerdictIndex::counts() const {
  std::map<std::string, ValueCounts> by_suite;
  for (const auto& [judged, tally] : tallies_) {
    for (const std::string& verdict : judged.second) by_suite[judged.first][verdict] += tally.rows;
  }
  return by_suite;
}

void VerdictIndex::keep_those_with(const std::string& verdict, std::vector<std::size_t>& rows) const {
  std::vector<bool> has_it(tallies_.size());
  for (const auto& [judged, tally] : tallies_) has_it[tally.number] = std::ranges::count(judged.second, verdict) > 0;
  std::erase_if(rows, [&](std::size_t row) { return !has_it[numbers_[row]]; });
}

}  // namespace evenhand::explorer
