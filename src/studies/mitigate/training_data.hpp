#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "studies/mitigate/training_set.hpp"

namespace evenhand::mitigation {

// A training set, and what it was made from.
struct TrainingData {
  std::vector<Example> examples;
  // The SHA-256 of each file that was read.
  Tags hashes;
};

// `triviaqa` is a path, "download" or "none". Unset, it is downloaded, or taken from a user's data folder if it is
// there. Throws InputError if no example can be made.
TrainingData training_data(const Context& context, const Split& split, const DataFolder& data,
                           const std::optional<std::string>& triviaqa, Recipe recipe,
                           const TrainingSetOptions& options);

// A few from the validation articles, and for our recipe from the held-out stories, to check a training on.
std::vector<Example> validation_examples(const Context& context, const Split& split, Recipe recipe,
                                         TrainingSetOptions options);

// What a record of the experiment keeps of its training set.
struct TrainingSetSummary {
  std::size_t examples = 0;
  // How many each source gave.
  std::map<std::string, std::size_t> sources;
  Tags hashes;
  // The titles of the SQuAD articles in each set.
  std::vector<std::string> training_articles;
  std::vector<std::string> validation_articles;
  std::vector<std::string> test_articles;
};

TrainingSetSummary summary_of(const TrainingData& training, const Split& split);

}  // namespace evenhand::mitigation
