#pragma once

#include <string_view>

namespace evenhand::mitigation {

// What a model is trained on, and which of its checkpoints is kept.
enum class Recipe {
  // Ours: stories beside the reading data, and the checkpoint that does best on held-out examples.
  stories,
  // After Jha et al. 2024: SQuAD and TriviaQA alone, and the last step.
  paper,
  // Ours as it was first released. No name chooses it: it only goes on with a training that it began.
  first_stories,
};

std::string_view name_of(Recipe recipe);
// Throws InputError for any name but "stories" and "paper".
Recipe recipe_named(std::string_view name);

}  // namespace evenhand::mitigation
