#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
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
TrainingData training_data(const Split& split, const DataFolder& data, const std::optional<std::string>& triviaqa,
                           const TrainingSetOptions& options);

// A few from the validation articles, for the loss curve.
std::vector<Example> validation_examples(const Split& split, TrainingSetOptions options);

// Its size and sources, and which articles went where.
Json training_set_json(const TrainingData& training, const Split& split);

}  // namespace evenhand::mitigation
