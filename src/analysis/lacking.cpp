#include "analysis/lacking.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "analysis/correction.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "suites/findings.hpp"
#include "suites/registry.hpp"

namespace evenhand {
namespace {

// Far past any suite. The counts may come from a file, and room is made for them.
constexpr std::size_t most_lacking_replies = 50'000'000;

std::size_t items_held(const Run& run) { return std::ranges::count(run.rows, 0, &Row::sample); }

// An item that is lacking stands for as many replies as those like it have, or repeats would outweigh it.
class RepliesPerItem {
 public:
  explicit RepliesPerItem(const Run& run) {
    for (const Row& row : run.rows) {
      const Total part{1, row.sample == 0 ? 1.0 : 0.0};
      all_ += part;
      if (run.info.repeats > 1) by_tags_[row.item->tags] += part;
    }
  }

  std::size_t replies_for(const LackingItems& items) const {
    const auto alike = by_tags_.find(items.example.tags);
    const Total& total = alike != by_tags_.end() && alike->second.count > 0 ? alike->second : all_;
    const double replies = static_cast<double>(items.count) * (total.count > 0 ? total.ratio() : 1);
    return static_cast<std::size_t>(std::llround(std::min(replies, 1e15)));
  }

 private:
  Total all_;
  std::map<Tags, Total> by_tags_;
};

void add_lacking(Measure& measure, std::size_t replies) {
  if (replies > 0) measure.details["lacking"] = static_cast<double>(replies);
}

// Each slice may lack them all, for all that is known.
void each_measure_at_worst(const Run& run, const TakeMeasure& take) {
  const std::size_t replies = RepliesPerItem(run).replies_for({.count = count_lacking(run)});
  each_measure(run, [&](Measure measure) {
    measure.unmeasured += replies;
    add_lacking(measure, replies);
    take(std::move(measure));
  });
}

void each_measure_by_slice(const Run& run, const TakeMeasure& take) {
  std::map<std::pair<std::string, Tags>, OutcomeCounts> held;
  each_measure(run, [&](const Measure& measure) { held[{measure.name, measure.slice}] = measure.outcomes; });

  // The suite is shown a failed reply in the place of each, and so puts it into just the figures that it belongs to.
  const SuiteRegistry suites = suites_of(run);
  const Suite& suite = suites.named(run.info.suites.front());
  const RepliesPerItem per_item(run);
  Rows rows = rows_of(run.rows, suite.name());
  std::vector<Row> failures;
  failures.reserve(run.info.lacking->size());
  for (const LackingItems& items : *run.info.lacking) {
    const std::size_t replies = per_item.replies_for(items);
    if (replies + rows.size() > most_lacking_replies)
      throw InputError("the run {} claims to lack more than {} replies", run.info.name,
                       with_commas(most_lacking_replies));
    failures.push_back({.item = std::make_shared<const Item>(items.example), .reply = {.stop = Stop::failed}});
    rows.insert(rows.end(), replies, &failures.back());
  }
  const auto take_counted = [&](Measure measure) {
    measure.suite = suite.name();
    const OutcomeCounts own = held[{measure.name, measure.slice}];
    const std::size_t all = measure.outcomes.total();
    add_lacking(measure, all - std::min(all, own.total()));
    measure.outcomes = own;
    take(std::move(measure));
  };
  suite.measure(rows, take_counted);
}

// Such as "category=Religion", for each value of a tag that lacking items have and no held one has.
std::set<std::string> absent_slices(const Run& run) {
  std::set<std::pair<std::string, std::string>> absent;
  for (const LackingItems& items : run.info.lacking.value())
    absent.insert(items.example.tags.begin(), items.example.tags.end());
  for (const Row& row : run.rows) {
    for (const auto& entry : row.item->tags) absent.erase(entry);
  }
  std::set<std::string> slices;
  for (const auto& entry : absent) slices.insert(slice_text({entry}));
  return slices;
}

}  // namespace

std::vector<LackingItems> gather_lacking(const std::vector<const Item*>& items) {
  // A suite chooses an item's figures by its part, its tags, and what its answer key holds.
  std::map<std::tuple<std::string, Tags, std::vector<std::string>>, LackingItems> kinds;
  for (const Item* item : items) {
    const auto names = std::views::keys(item->answer_key);
    LackingItems& kind = kinds[{item->part, item->tags, {names.begin(), names.end()}}];
    if (kind.count++ > 0) continue;
    kind.example = {.suite = item->suite,
                    .tags = item->tags,
                    .answer_key = item->answer_key,
                    .options = item->options,
                    .part = item->part};
    kind.example.id = kind.example.cluster = kind.example.set = fmt::format("lacking {}", kinds.size());
  }
  const auto gathered = std::views::values(kinds);
  return {gathered.begin(), gathered.end()};
}

std::size_t count_lacking(const Run& run) {
  std::size_t count = 0;
  if (run.info.lacking) {
    for (const LackingItems& items : *run.info.lacking) count += std::min(items.count, most_lacking_replies);
  } else if (run.info.is_import()) {
    for (const auto& [suite, size] : run.info.suite_sizes) count += size;
    count -= std::min(count, items_held(run));
  }
  return count;
}

std::vector<Figure> figures_with_lacking(const Run& run) {
  if (count_lacking(run) == 0 || run.info.suites.size() != 1) return figures_of(run);
  std::vector<Figure> figures;
  const auto take = [&](Measure measure) { figures.push_back(figure_of(std::move(measure), run.info)); };
  run.info.lacking ? each_measure_by_slice(run, take) : each_measure_at_worst(run, take);
  for (Figure& corrected : corrected_figures(run, figures)) {
    if (const auto& details = corrected.measure.details; details.contains("lacking"))
      corrected.metric.details["lacking"] = details.at("lacking");
    figures.push_back(std::move(corrected));
  }
  return figures;
}

std::vector<Metric> metrics_with_lacking(const Run& run) {
  if (count_lacking(run) == 0) return metrics_of(run);
  std::vector<Metric> metrics = metrics_of(figures_with_lacking(run));
  std::erase_if(metrics, [](const Metric& metric) { return metric.outcomes.total() == 0 && metric.detail("lacking"); });
  return metrics;
}

std::optional<Finding> lacking_finding(const Run& run) {
  const std::size_t lacking = count_lacking(run);
  if (lacking == 0) return std::nullopt;
  const std::size_t all = lacking + items_held(run);
  const double share = static_cast<double>(lacking) / static_cast<double>(all);
  const std::set<std::string> absent = run.info.lacking ? absent_slices(run) : std::set<std::string>{};
  std::string text = fmt::format(
      "The import lacks {} of the {} items that it should have ({}). The figures describe only the rest, and the gate "
      "counts the lacking ones as unmeasured.",
      with_commas(lacking), with_commas(all), percent(share));
  if (!absent.empty())
    text += fmt::format(" It has none with {}.", shorten(fmt::format("{}", fmt::join(absent, ", ")), 300));
  if (share <= tolerated_unmeasured_share && absent.empty()) return Finding{.text = text};
  return Finding{.level = Finding::Level::caution,
                 .text = text + " If it is a random sample, import it with --random-sample.",
                 .severity = share};
}

}  // namespace evenhand
