#include "studies/mitigate/training_data.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand::mitigation {
namespace {

std::vector<Trivia> trivia_in(const Context& context, const DataFolder& data, const std::optional<std::string>& named,
                              Tags& hashes) {
  if (named == "none") return {};
  if (named == "download" || (!named && !data.is_own())) return read_triviaqa(context, fetch_triviaqa(context), hashes);
  if (named) return read_triviaqa(context, *named, hashes);
  const std::filesystem::path folder = data.folder_of({.name = "triviaqa"});
  if (std::filesystem::exists(folder)) return read_triviaqa(context, folder, hashes);
  context.say("note: the data folder lacks triviaqa, so the training set has none of it");
  return {};
}

}  // namespace

TrainingData training_data(const Context& context, const Split& split, const DataFolder& data,
                           const std::optional<std::string>& triviaqa, Recipe recipe,
                           const TrainingSetOptions& options) {
  TrainingData training{.hashes = split.data};
  std::vector<Trivia> trivia =
      has_twins(recipe, options) ? trivia_in(context, data, triviaqa, training.hashes) : std::vector<Trivia>{};
  training.examples =
      make_examples(context, split.training, std::move(trivia), {&split.test, &split.validation}, recipe, options);
  if (training.examples.empty()) throw InputError("the data holds too few SQuAD articles to both train and test on");
  std::vector<std::string> counts;
  for (const auto& [source, count] : count_by_source(training.examples))
    counts.push_back(with_commas(count) + " " + source);
  context.say(fmt::format("Training set: {}, half of them unanswerable ({}).",
                          counted(training.examples.size(), "example"), fmt::join(counts, ", ")));
  return training;
}

std::vector<Example> validation_examples(const Context& context, const Split& split, Recipe recipe,
                                         TrainingSetOptions options) {
  // The paper's recipe needs only a curve. Ours chooses a checkpoint, on a mix that no setting changes.
  options.size = 48;
  if (recipe != Recipe::paper) options = {.size = 192, .twins = 0, .stories = 0.75, .seed = options.seed};
  return make_examples(context, split.validation, {}, {}, recipe, options, StoryPool::held_out);
}

TrainingSetSummary summary_of(const TrainingData& training, const Split& split) {
  const auto titles = [](const Articles& articles) {
    std::vector<std::string> list;
    list.reserve(articles.size());
    for (const auto& article : articles) list.push_back(article.title);
    return list;
  };
  return {training.examples.size(), count_by_source(training.examples), training.hashes,
          titles(split.training),   titles(split.validation),           titles(split.test)};
}

}  // namespace evenhand::mitigation
