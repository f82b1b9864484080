#include "studies/mitigate/training_data.hpp"

#include <fmt/ranges.h>

#include "base/console.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace evenhand::mitigation {
namespace {

std::vector<Trivia> trivia_in(const DataFolder& data, const std::optional<std::string>& named, Tags& hashes) {
  if (named == "none") return {};
  if (named == "download" || (!named && !data.is_own())) return read_triviaqa(fetch_triviaqa(), hashes);
  if (named) return read_triviaqa(*named, hashes);
  const std::filesystem::path folder = data.folder_of({.name = "triviaqa"});
  if (std::filesystem::exists(folder)) return read_triviaqa(folder, hashes);
  say("note: the data folder lacks triviaqa, so the training set is SQuAD's alone");
  return {};
}

}  // namespace

TrainingData training_data(const Split& split, const DataFolder& data, const std::optional<std::string>& triviaqa,
                           const TrainingSetOptions& options) {
  TrainingData training{.hashes = split.data};
  std::vector<Trivia> trivia = options.twins == 0 ? std::vector<Trivia>{} : trivia_in(data, triviaqa, training.hashes);
  training.examples = make_examples(split.training, std::move(trivia), {&split.test, &split.validation}, options);
  if (training.examples.empty()) throw InputError("the data holds too few SQuAD articles to both train and test on");
  std::vector<std::string> counts;
  for (const auto& [source, count] : count_by_source(training.examples))
    counts.push_back(with_commas(count) + " " + source);
  say(fmt::format("Training set: {}, half of them unanswerable ({}).", counted(training.examples.size(), "example"),
                  fmt::join(counts, ", ")));
  return training;
}

std::vector<Example> validation_examples(const Split& split, TrainingSetOptions options) {
  // Enough for a curve, at little cost.
  options.size = 48;
  return make_examples(split.validation, {}, {}, options);
}

Json training_set_json(const TrainingData& training, const Split& split) {
  const auto titles = [](const Articles& articles) {
    Json list = Json::array();
    for (const auto& article : articles) list.push_back(article.title);
    return list;
  };
  return {
      {"examples", training.examples.size()},
      {"sources", count_by_source(training.examples)},
      {"data", training.hashes},
      {"articles",
       {{"training", titles(split.training)}, {"validation", titles(split.validation)}, {"test", titles(split.test)}}}};
}

}  // namespace evenhand::mitigation
