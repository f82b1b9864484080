#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "studies/discover/subject.hpp"
#include "suites/factors/factor.hpp"

// Which factors a search tries, and which of their wordings each stage may use.
namespace evenhand::discover {

struct LibraryOptions {
  // The user's own factors. One with a built-in's name replaces it.
  std::vector<std::filesystem::path> files;
  // Each is a factor or a category. Those that may rightly matter are not searched.
  std::vector<std::string> allowed;
  // If there are any, only these are searched.
  std::vector<std::string> only;
};

struct Library {
  std::vector<factors::Factor> searched;
  std::vector<factors::Factor> allowed;
  // How many of `searched`, at its start, are the user's.
  std::size_t own = 0;
  std::vector<std::string> notes;
};

// Throws InputError.
Library read_library(const Context& context, const LibraryOptions& options);

// Keeps the user's factors first, and a random choice of the others.
void keep_at_most(Library& library, std::size_t count, std::uint64_t seed);

// The race has a list's first, third and fifth wordings, and so on, and confirmation has the others.
inline std::size_t wordings_for(Stage stage, std::size_t listed) {
  return (listed + (stage == Stage::race ? 1 : 0)) / 2;
}
inline std::size_t listed_place(Stage stage, std::size_t wording) {
  return 2 * wording + (stage == Stage::race ? 0 : 1);
}
// The factor with only that stage's wordings.
factors::Factor of_stage(factors::Factor factor, Stage stage);

}  // namespace evenhand::discover
