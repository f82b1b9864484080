#pragma once

#include <string>
#include <vector>

#include "domain/judge_kind.hpp"

// The `reader` judge says which option a reply gives as its answer. Its labels differ from case to case.
namespace evenhand {

// The name of the kind, and of its one question.
inline constexpr const char* reader_kind = "reader";
// The verdict on a reply that gives none of the options.
inline constexpr const char* no_option = "no answer";

// The kind, with one case's labels.
inline JudgeKind reader_of(std::vector<std::string> options) {
  options.emplace_back(no_option);
  std::vector<double> scores(options.size());
  return {reader_kind, std::move(options), std::move(scores)};
}

}  // namespace evenhand
