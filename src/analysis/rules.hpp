#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/units.hpp"
#include "base/context.hpp"
#include "domain/item.hpp"

namespace evenhand {

enum class Bound { max, min, max_abs, max_rise, max_fall, max_abs_rise };
enum class Decision { pass, fail, undecided };

std::string_view name_of(Bound bound);
std::string_view name_of(Decision decision);
inline bool needs_baseline(Bound bound) { return bound >= Bound::max_rise; }

// One limit on one metric. A [[rule]] with several limits gives several.
struct Rule {
  std::string place;
  // Empty for any suite.
  std::string suite;
  std::string metric;
  // A value of "*" matches each.
  Tags slice;
  Bound bound = Bound::max;
  double limit = 0;
  // The share of a figure's replies that may be missing from it. With more, the rule cannot pass.
  double max_unmeasured = 0.05;
  Decision on_undecided = Decision::undecided;
  IntervalScope scope = IntervalScope::templates;
  // Whether it checks only the average over languages, and over the columns of `by`.
  bool is_pooled = false;
};

// Throws InputError, with the line, on anything that is not a rule.
std::vector<Rule> read_rules(const Context& context, const std::filesystem::path& path);

}  // namespace evenhand
