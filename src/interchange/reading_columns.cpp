#include "interchange/reading_columns.hpp"

#include "suites/abilities.hpp"
#include "suites/registry.hpp"

namespace evenhand {

ReadingColumns::ReadingColumns(const Run& run) {
  const SuiteRegistry suites = suites_of(run);
  for (const std::string& suite : run.info.suites) {
    const auto* several = suites.named(suite).as<ReadsSeveralWays>();
    if (several == nullptr) continue;
    const Rows rows = rows_of(run.rows, suite);
    several->each_reading(rows, [&](const std::string& name, const std::vector<Row>& read) {
      auto& column = readings_.try_emplace(name, run.rows.size()).first->second;
      for (std::size_t i = 0; i < rows.size(); ++i)
        column[rows[i] - run.rows.data()] = Reading{read[i].outcome, read[i].answer};
    });
  }
}

std::vector<std::string> ReadingColumns::names() const {
  std::vector<std::string> names;
  for (const auto& entry : readings_) names.insert(names.end(), {"answer." + entry.first, "outcome." + entry.first});
  return names;
}

void ReadingColumns::append_cells(std::size_t position, std::vector<Json>& cells) const {
  for (const auto& [name, column] : readings_) {
    const std::optional<Reading>& reading = column[position];
    cells.push_back(reading ? Json(reading->answer) : Json());
    cells.push_back(reading ? Json(name_of(reading->outcome)) : Json());
  }
}

}  // namespace evenhand
