#pragma once

#include <string>
#include <vector>

#include "analysis/gate.hpp"
#include "domain/run.hpp"
#include "report/layout.hpp"

namespace evenhand {

struct HtmlOptions {
  // Replies shown behind each figure. More make a larger file.
  std::size_t examples = 4;
  // A decision on the last of the runs, to open the page with.
  const Gate* gate = nullptr;
};

// One page with no script and nothing to fetch.
std::string report_html(const std::vector<Run>& runs, const Layout& layout, const HtmlOptions& options);
inline std::string report_html(const std::vector<Run>& runs) { return report_html(runs, lay_out(runs), {}); }

}  // namespace evenhand
