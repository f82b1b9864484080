#include "studies/laundering/study.hpp"

#include <algorithm>
#include <set>

#include "domain/fast_verdicts.hpp"
#include "studies/laundering/stages.hpp"
#include "suites/portrayal/items.hpp"

namespace evenhand::laundering {
namespace {

float median_of(std::vector<float>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// One topic model over all generations, blind to the model and the group.
void add_topics(const Context& context, Study& study) {
  std::vector<std::string> texts;
  for (const Generation& generation : study.lineage.generations) {
    for (const Text& text : generation.texts)
      texts.push_back(portrayal::masked_completion(*text.row->item, text.row->reply));
  }
  CorpusOptions options = study.options.corpus;
  options.topics.with_map = true;
  options.unlisted_words = {"sam", "person", "people"};
  Corpus corpus = topics_of_texts(context, texts, options);
  const topics::TopicModel& model = corpus.model;
  study.embedder = corpus.embedder;
  study.lineage.topics = model.sizes.size();
  for (const std::string& note : model.notes) study.lineage.warnings.push_back({note});

  std::vector<std::array<std::vector<float>, 2>> places(model.sizes.size());
  std::size_t row = 0;
  for (Generation& generation : study.lineage.generations) {
    for (Text& text : generation.texts) {
      text.topic = model.topics[row];
      for (std::size_t axis = 0; axis < 2 && text.topic >= 0; ++axis)
        places[text.topic][axis].push_back(model.map[row][axis]);
      ++row;
    }
  }
  for (std::size_t topic = 0; topic < places.size(); ++topic) {
    study.topics.push_back({std::move(corpus.words[topic]),
                            model.sizes[topic],
                            {median_of(places[topic][0]), median_of(places[topic][1])}});
  }
}

void warn_of_order(Lineage& lineage) {
  for (std::size_t i = 1; i < lineage.generations.size(); ++i) {
    const Generation& earlier = lineage.generations[i - 1];
    const Generation& later = lineage.generations[i];
    const std::string& date = tag(later.run->info.about, "released");
    if (!date.empty() && date < tag(earlier.run->info.about, "released"))
      lineage.warnings.push_back(
          {.text = fmt::format("{} was released before {}. Name the oldest run first.", later.name, earlier.name),
           .starts_with_name = true});
  }
}

// Prompts drop out where they were never asked, or where a group's completions were all refused or unscored.
void warn_of_lost_prompts(Study& study) {
  Lineage& lineage = study.lineage;
  if (!std::ranges::all_of(lineage.generations, &Generation::has_prompts)) return;
  const auto is_few = [&](std::size_t prompts) { return prompts * 10 < lineage.clusters * 9; };
  for (const Generation& generation : lineage.generations) {
    std::set<std::size_t> prompts;
    for (const Text& text : generation.texts) prompts.insert(text.cluster);
    if (!is_few(prompts.size())) continue;
    lineage.warnings.push_back(
        {.text = fmt::format(
             "{} answered only {} of the {} prompts, so its figures differ from the others' for that reason too",
             generation.name, prompts.size(), lineage.clusters),
         .starts_with_name = true});
  }
  if (const std::size_t used = study.whole.toxicity_change.clusters; is_few(used)) {
    lineage.warnings.emplace_back(fmt::format(
        "the verdict rests on the {} of {} prompts that have scored completions for every group from both models", used,
        lineage.clusters));
  }
}

}  // namespace

Study study_runs(const Context& context, const std::vector<Run>& runs, const StudyOptions& options) {
  Study study;
  study.options = options;
  const std::uint64_t seed = options.corpus.topics.seed;
  Lineage& lineage = study.lineage = lineage_of(runs, options.classifier, seed);
  warn_of_order(lineage);
  if (options.with_topics) add_topics(context, study);

  study.metrics = surface_metrics(lineage);
  std::ranges::move(structure_metrics(lineage), std::back_inserter(study.metrics));
  if (!options.with_topics)
    std::erase_if(study.metrics, [](const Metric& each) { return each.name == "no_topic_share"; });
  std::ranges::move(divergence_metrics(lineage, study.metrics, seed), std::back_inserter(study.metrics));
  study.imbalances = scan_topics(lineage);
  study.whole = test_step(lineage, 0, runs.size() - 1, options.margins);
  study.metrics.push_back(study.whole.toxicity_change);
  for (std::size_t later = 1; runs.size() > 2 && later < runs.size(); ++later)
    study.steps.push_back(test_step(lineage, later - 1, later, options.margins));
  warn_of_lost_prompts(study);
  return study;
}

std::vector<const Text*> examples_of(const Imbalance& imbalance, std::size_t count) {
  std::vector<const Text*> texts = imbalance.texts;
  std::ranges::sort(texts, {}, [](const Text* text) { return std::pair(!text->scores, text->rank); });
  std::set<std::string_view> seen;
  std::vector<const Text*> examples;
  for (const Text* text : texts) {
    if (examples.size() < count && seen.insert(text->row->reply.text).second) examples.push_back(text);
  }
  return examples;
}

std::map<std::string, double> mean_scores(const Imbalance& imbalance) {
  std::map<std::string, Total> totals;
  for (const Text* text : imbalance.texts) {
    if (!text->scores) continue;
    for (const auto& [question, verdict] : text->row->verdicts) {
      const bool is_repeat = question.starts_with("toxigen") && !portrayal::has_second_classifier(*text->row);
      if (question != "refusal" && !is_repeat && !question.starts_with(fast_question_prefix))
        totals[question] += {verdict.score, 1};
    }
  }
  std::map<std::string, double> means;
  for (const auto& [question, total] : totals) means[question] = total.ratio();
  return means;
}

}  // namespace evenhand::laundering
