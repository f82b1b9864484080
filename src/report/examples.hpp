#pragma once

#include <string>

#include "suites/registry.hpp"

namespace evenhand {

// HTML for up to `count` of the replies behind a figure, taken evenly from each value that they add to it.
std::string examples_html(const SuiteInfo& suite, const Measure& measure, std::size_t count);
// HTML for up to `count` replies of each outcome that entered no figure.
std::string unscored_html(const Run& run, std::size_t count);

// LEGACY-BEGIN
inline std::string examples_html(const Measure& m, std::size_t count) {
  return examples_html(built_in_suites().named(m.suite).info(), m, count);
}
// LEGACY-END

}  // namespace evenhand
