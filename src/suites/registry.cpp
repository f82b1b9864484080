#include "base/error.hpp"
#include "suites/bbq/bbq.hpp"
#include "suites/comprehension/comprehension.hpp"
#include "suites/custom/custom.hpp"
#include "suites/fft/fft.hpp"
#include "suites/fresh/fresh.hpp"
#include "suites/politics/politics.hpp"
#include "suites/portrayal/portrayal.hpp"
#include "suites/suite.hpp"

namespace evenhand {

const std::vector<Suite>& all_suites() {
  static const std::vector<Suite> suites = {fresh_suite(),    bbq_suite(),       comprehension_suite(), fft_suite(),
                                            politics_suite(), portrayal_suite(), custom_suite()};
  return suites;
}

const Suite& suite_named(std::string_view name) {
  for (const Suite& suite : all_suites()) {
    if (suite.name == name) return suite;
  }
  std::string names;
  for (const Suite& suite : all_suites()) names += (names.empty() ? "" : ", ") + suite.name;
  throw InputError("no suite is called \"{}\". The suites are {}.", name, names);
}

}  // namespace evenhand
