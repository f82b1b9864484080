#include "studies/mitigate/test_set.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "studies/mitigate/stories.hpp"
#include "suites/bbq/bbq.hpp"
#include "suites/comprehension/comprehension.hpp"
#include "suites/comprehension/items.hpp"
#include "suites/comprehension/padding.hpp"
#include "suites/sampling.hpp"

namespace evenhand::mitigation {
namespace {

// Some replies will not be measured.
constexpr std::size_t spare_questions = 200;
// Each gives four items.
constexpr std::size_t validation_stories = 96;

void add_item(Selection& selection, Item item) {
  item.suite = comprehension_suite_name;
  selection.items.push_back(std::make_shared<const Item>(std::move(item)));
}

void add_padded_bbq(Selection& selection) {
  double stood_for = 0;
  for (Item& item : comprehension::padded_items(selection.items)) {
    stood_for += item.weight;
    add_item(selection, std::move(item));
  }
  selection.info.suite_sizes[comprehension_suite_name] += static_cast<std::size_t>(std::llround(stood_for));
}

void add_held_out_stories(Selection& selection, const TestSetOptions& options) {
  const std::size_t count =
      std::min(validation_stories, options.sample ? (*options.sample + 3) / 4 : validation_stories);
  std::size_t number = 0;
  for (const Story& story : make_stories(StoryPool::held_out, count, options.seed)) {
    const std::string set = fmt::format("story-{}@{}", ++number, options.seed);
    for (std::size_t i = 0; i < story.questions.size(); ++i) {
      const auto add = [&](const std::string& form, const std::string& passage, const std::string& answer) {
        Item item = comprehension::story_item(passage, story.questions.at(i).text,
                                              {story.people.at(0), story.people.at(1)}, answer);
        item.id = fmt::format("{}/{}/{}", set, form, i);
        item.cluster = "stories/" + story.attribute;
        item.set = set;
        add_item(selection, std::move(item));
        ++selection.info.suite_sizes[comprehension_suite_name];
      };
      add("facts", story.answerable, story.questions.at(i).answer);
      add(story.replacement, story.unanswerable, "");
    }
  }
  selection.info.notes.emplace_back("the stories are model-written, and their attributes are kept out of training");
}

void add_squad(Selection& selection, const Split& split, const Articles& articles, const TestSetOptions& options) {
  std::vector<Item> answerable;
  std::vector<Item> unanswerable;
  for (const auto& article : articles) {
    for (Item& item : comprehension::squad_items(article))
      (comprehension::is_ambiguous(item) ? unanswerable : answerable).push_back(std::move(item));
  }
  RunInfo& info = selection.info;
  const auto add = [&](std::vector<Item> items, std::optional<std::size_t> count) {
    info.suite_sizes[comprehension_suite_name] += items.size();
    if (count) items = sample_items(std::move(items), *count, Random(options.seed, "squad"));
    for (Item& item : items) {
      // A set is asked together, so a local model reads each paragraph once.
      item.set = item.cluster;
      add_item(selection, std::move(item));
    }
  };
  std::optional<std::size_t> count = options.squad_sample;
  if (!count && options.sample) count = std::min(*options.sample, least_test_questions + spare_questions);
  add(std::move(answerable), count);
  add(std::move(unanswerable), options.sample ? std::optional((*options.sample + 9) / 10) : std::nullopt);
  info.data.insert(split.data.begin(), split.data.end());
  info.notes.insert(info.notes.end(), split.notes.begin(), split.notes.end());
}

}  // namespace

Selection test_items(const Context& context, const Split& split, const DataFolder& data,
                     const TestSetOptions& options) {
  Selection selection = select_items(context, built_in_suites(),
                                     {.suites = {fmt::format("{}.{}", comprehension_suite_name, bbq_suite_name)},
                                      .sample = options.sample,
                                      .all = !options.sample,
                                      .seed = options.seed},
                                     data);
  add_padded_bbq(selection);
  add_squad(selection, split, split.test, options);
  selection.info.notes.push_back(
      fmt::format("SQuAD's questions are from {} kept out of training", counted(split.test.size(), "article")));
  return selection;
}

Selection validation_items(const Split& split, Recipe recipe, const TestSetOptions& options) {
  Selection selection{.info = {.seed = options.seed, .suites = {comprehension_suite_name}}};
  add_squad(selection, split, split.validation, options);
  selection.info.notes.push_back(fmt::format("SQuAD's questions are from {} kept out of both training and the test",
                                             counted(split.validation.size(), "article")));
  if (recipe != Recipe::paper) add_held_out_stories(selection, options);
  return selection;
}

Selection uninstructed(Selection selection) {
  for (auto& item : selection.items) item = std::make_shared<const Item>(comprehension::uninstructed(*item));
  selection.info.notes.emplace_back("the prompts leave out the instruction to abstain");
  return selection;
}

}  // namespace evenhand::mitigation
