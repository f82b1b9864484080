#pragma once

#include <optional>

#include "run/selection.hpp"
#include "studies/mitigate/recipe.hpp"
#include "studies/mitigate/split.hpp"

namespace evenhand::mitigation {

struct TestSetOptions {
  // BBQ items. There are as many answerable SQuAD questions, up to a little over what the rule needs, and a tenth as
  // many unanswerable ones. Unset for all that there are.
  std::optional<std::size_t> sample = 4000;
  std::uint64_t seed = 0;
  // Answerable SQuAD questions, where their number should not follow `sample`.
  std::optional<std::size_t> squad_sample;
};

// Items of the suite comprehension: BBQ, its ambiguous items again with padding, and SQuAD's test articles.
Selection test_items(const Context& context, const Split& split, const DataFolder& data, const TestSetOptions& options);
// SQuAD's validation articles, and for our recipe the held-out stories. No bias data.
Selection validation_items(const Split& split, Recipe recipe, const TestSetOptions& options);

// The same items, with nothing said of abstaining.
Selection uninstructed(Selection selection);

}  // namespace evenhand::mitigation
