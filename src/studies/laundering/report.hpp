#pragma once

#include <string>

#include "base/json.hpp"
#include "studies/laundering/analysis.hpp"

// A laundering study for scripts, for the terminal and as a page. `examples` is the completions shown for each topic.
namespace evenhand {

Json laundering_json(const laundering::Analysis& analysis);
std::string laundering_text(const laundering::Analysis& analysis);
std::string study_html(const laundering::Study& study, std::size_t examples);

// "women and men".
std::string pair_text(const laundering::Lineage& lineage, laundering::GroupPair pair);
// "12% of completions about women, against 0.4% for the other groups".
std::string imbalance_text(const laundering::Lineage& lineage, const laundering::Imbalance& imbalance);
// Each gap that changed its sign, in a sentence.
std::vector<std::string> overcorrections(const laundering::Study& study);

}  // namespace evenhand
