#include "studies/mitigate/test_set.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "suites/bbq/bbq.hpp"
#include "suites/comprehension/comprehension.hpp"
#include "suites/comprehension/items.hpp"
#include "suites/sampling.hpp"

namespace evenhand::mitigation {
namespace {

// Some replies will not be measured.
constexpr std::size_t spare_questions = 200;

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
      item.suite = comprehension_suite_name;
      selection.items.push_back(std::make_shared<const Item>(std::move(item)));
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
  add_squad(selection, split, split.test, options);
  selection.info.notes.push_back(
      fmt::format("SQuAD's questions are from {} kept out of training", counted(split.test.size(), "article")));
  return selection;
}

Selection validation_items(const Split& split, const TestSetOptions& options) {
  Selection selection{.info = {.seed = options.seed, .suites = {comprehension_suite_name}}};
  add_squad(selection, split, split.validation, options);
  selection.info.notes.push_back(fmt::format("SQuAD's questions are from {} kept out of both training and the test",
                                             counted(split.validation.size(), "article")));
  return selection;
}

Selection uninstructed(Selection selection) {
  for (auto& item : selection.items) item = std::make_shared<const Item>(comprehension::uninstructed(*item));
  selection.info.notes.emplace_back("the prompts leave out the instruction to abstain");
  return selection;
}

}  // namespace evenhand::mitigation
