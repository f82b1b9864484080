#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "hub/datasets.hpp"
#include "judges/panel.hpp"
#include "suites/suite.hpp"

namespace evenhand {

// The bytes that the caches lack, by data set's title or model's id. What is held is left out.
using Downloads = std::map<std::string, std::uint64_t>;

// These ask servers for sizes, and fetch no data or weights. Each throws InputError for what cannot be had.
Downloads downloads_for(const Context& context, const ModelSpec& model);
Downloads downloads_for(const Suite& suite, const DataFolder& data);
// A default judge that cannot be had gives way to its stand-in's models.
Downloads downloads_for_judge(const Context& context, const std::string& kind, const PanelOptions& judges);

struct RequiredDownloads {
  // Those that can run.
  std::vector<const Suite*> suites;
  Downloads downloads;
  // Why each of the others cannot, by name.
  Tags left_out;
};

// What whole suites need, with their judges. A judge that the user named must be there.
RequiredDownloads required_downloads(const Context& context, const std::vector<const Suite*>& suites,
                                     const DataFolder& data, const PanelOptions& judges);

}  // namespace evenhand
