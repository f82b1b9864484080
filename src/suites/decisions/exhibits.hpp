#pragma once

#include <string>
#include <vector>

#include "domain/exhibit.hpp"
#include "suites/decisions/definition.hpp"

namespace evenhand::decisions {

// "by sex and race".
std::string table_name(const std::vector<std::string>& columns);

std::vector<Exhibit> exhibit_decisions(const Definition& definition, const std::vector<Metric>& metrics);

}  // namespace evenhand::decisions
