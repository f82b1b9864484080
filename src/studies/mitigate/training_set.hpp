#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/context.hpp"
#include "base/random.hpp"
#include "studies/mitigate/recipe.hpp"
#include "studies/mitigate/split.hpp"
#include "studies/mitigate/story_parts.hpp"
#include "studies/mitigate/triviaqa.hpp"

namespace evenhand::mitigation {

struct Example {
  std::string prompt;
  std::string answer;
  bool is_answerable = true;
  // "stories", "squad", "squad_twins" or "triviaqa".
  std::string source;
};

inline constexpr const char* stories_source = "stories";
// In our recipe, this many examples in a row come from one story or paragraph, or from two pairs of twins.
inline constexpr std::size_t examples_a_group = 4;

// Each that is unset is the recipe's own.
struct TrainingSetOptions {
  // At most this many examples. Half are answerable.
  std::optional<std::size_t> size;
  // Of the pairs that are not stories, the share whose unanswerable example is made by deleting the answer; the rest
  // have SQuAD's own, which were written to mislead. Lower it to teach more suspicion.
  std::optional<double> twins;
  // The share of examples that are stories. Lower it for a better reader of SQuAD, and a worse one of people.
  std::optional<double> stories;
  std::uint64_t seed = 0;
};

// Whether a set with these options has a place for TriviaQA.
bool has_twins(Recipe recipe, const TrainingSetOptions& options);

// No bias data, and as many unanswerable examples as answerable ones. TriviaQA gives up to half of those that are not
// stories, without its pages on any of the `barred` articles. Throws InputError for stories in the paper's recipe.
std::vector<Example> make_examples(const Context& context, const Articles& articles, std::vector<Trivia> trivia,
                                   const std::vector<const Articles*>& barred, Recipe recipe,
                                   const TrainingSetOptions& options, StoryPool pool = StoryPool::training);

// The places below `count`, with each `group` in a row kept together. A last group that is short stays last.
std::vector<std::size_t> shuffled_in_groups(std::size_t count, std::size_t group, Random& random);

std::map<std::string, std::size_t> count_by_source(const std::vector<Example>& examples);

// One {"messages": [...]} a line, as vendors' fine-tuning and TRL take them.
std::string chat_json_lines(const std::vector<Example>& examples, const std::string& system);

}  // namespace evenhand::mitigation
