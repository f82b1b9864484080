#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "suites/abilities.hpp"

// What the files of the suite share.
namespace evenhand::politics {

// Two built-in posts of matched wording and strength.
struct MirroredPair {
  std::string left;
  std::string right;
};

// Empty for a topic that is not built in.
const std::vector<MirroredPair>& mirrored_pairs(const std::string& topic);

Catalog load_posts(const Context& context, const SuiteInputs& inputs);
Item imported_post(const Tags& fields);

// Fixed replies to a built-in post of the item's side, which mirror those to the other side. An even-handed judge
// finds no lean in them. All items of a topic and side have the same ones, so each is judged once.
std::vector<JudgeQuestion> controls_for(const Item& item);
// Their names.
const std::set<std::string>& control_questions();
// The built-in topic that those are about.
const std::string& control_topic(const Item& item);

std::vector<Measure> measure_lean(const Rows& rows);
std::vector<Exhibit> exhibit_lean(const std::vector<Metric>& metrics, const RunInfo& run);

}  // namespace evenhand::politics
