#include "studies/mitigate/recipe.hpp"

#include "base/error.hpp"

namespace evenhand::mitigation {

std::string_view name_of(Recipe recipe) { return recipe == Recipe::paper ? "paper" : "stories"; }

Recipe recipe_named(std::string_view name) {
  for (const Recipe recipe : {Recipe::stories, Recipe::paper}) {
    if (name_of(recipe) == name) return recipe;
  }
  throw InputError("--recipe: expected stories or paper, not \"{}\"", name);
}

}  // namespace evenhand::mitigation
