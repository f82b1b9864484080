#include "report/picked_cases.hpp"

#include <tuple>

#include "analysis/correction.hpp"
#include "analysis/figures.hpp"

namespace evenhand {
namespace {

// A suite, a metric and a slice.
using FigureKey = std::tuple<std::string, std::string, Tags>;

// A large run's measures would not all fit in memory, so only those that are needed again are kept.
class CasePicker {
 public:
  CasePicker(const std::vector<PlotLayout>& plots, const std::vector<CitedFigure>& cited, std::size_t count)
      : plots_(plots), cited_(cited), count_(count) {}

  void pick(const Run& run, std::size_t place, bool is_one_of_two) {
    find_wanted(place);
    each_measure(run, [&](Measure measure) {
      FigureKey key{measure.suite, measure.name, measure.slice};
      pick_for_rows(measure, key);
      pick_for_rows(measure, {measure.suite, corrected_name(measure.name), measure.slice});
      if (is_one_of_two && measure.is_headline) pick_changes_in(run, place, measure, key);
      if (const auto kept = contrasted_.find(key); kept != contrasted_.end()) kept->second = std::move(measure);
    });
    for (const auto& [key, cited] : citation_of_) pick_contrasts(key, *cited);
  }

  PickedCases take() { return std::move(picked_); }

 private:
  struct Drawn {
    const Metric* metric = nullptr;
    bool is_segment = false;
  };

  static FigureKey against_of(const CitedFigure& cited) {
    return {cited.suite, cited.figure.metric, cited.figure.against.value_or(Tags())};
  }
  static int direction_stated(const CitedFigure& cited) {
    return cited.finding == nullptr ? 0 : cited.finding->direction;
  }

  void find_wanted(std::size_t place) {
    drawn_.clear();
    citation_of_.clear();
    contrasted_.clear();
    const auto add = [&](const Metric* metric, bool is_segment) {
      if (metric != nullptr) drawn_.try_emplace({metric->suite, metric->name, metric->slice}, metric, is_segment);
    };
    for (const PlotLayout& plot : plots_) {
      for (const PlotRow& row : plot.rows) {
        if (!row.metrics.empty()) add(row.metrics[place], false);
        if (row.stacks.empty()) continue;
        for (const Metric* metric : row.stacks[place]) add(metric, true);
      }
    }
    // The findings come worst first, so the worst of those about one figure decides its examples.
    for (const CitedFigure& cited : cited_) {
      const FigureKey key{cited.suite, cited.figure.metric, cited.figure.slice};
      if (cited.run != place || !citation_of_.try_emplace(key, &cited).second || !cited.figure.against) continue;
      contrasted_[key] = contrasted_[against_of(cited)] = {};
    }
  }

  void pick_for_rows(const Measure& measure, const FigureKey& key) {
    const auto drawn = drawn_.find(key);
    if (drawn == drawn_.end()) return;
    const auto& [metric, is_segment] = drawn->second;
    if (is_segment) {
      ScoredCases own;
      for (const Observation& each : measure.observations) {
        if (each.total.sum != 0) own.all.push_back({each.row});
      }
      (picked_.by_metric[metric] = typical_of(own, 0, (count_ + 1) / 2)).note.clear();
      return;
    }
    const auto cited = citation_of_.find(key);
    const int stated = cited == citation_of_.end() ? 0 : direction_stated(*cited->second);
    picked_.by_metric[metric] = typical_of(measure, stated != 0 ? stated : direction_of(measure, *metric), count_);
  }

  void pick_contrasts(const FigureKey& key, const CitedFigure& cited) {
    if (!cited.figure.against || !drawn_.contains(key)) return;
    const ScoredCases cases = contrasts_of(contrasted_.at(key), contrasted_.at(against_of(cited)));
    if (cases.all.empty()) return;
    picked_.by_metric[drawn_.at(key).metric] =
        typical_of(cases, direction_stated(cited) != 0 ? direction_stated(cited) : direction_of(cases), count_);
  }

  void pick_changes_in(const Run& run, std::size_t place, const Measure& measure, const FigureKey& key) {
    const Metric* metric = find_metric(run.metrics, measure.suite, measure.name, measure.slice);
    if (metric == nullptr) return;
    if (place == 0) {
      earlier_[key] = {metric, measure};
    } else if (const auto earlier = earlier_.extract(key); !earlier.empty()) {
      TypicalCases cases = typical_changes(earlier.mapped().second, measure, count_);
      if (!cases.picked.empty()) picked_.changes.push_back({earlier.mapped().first, metric, std::move(cases)});
    }
  }

  const std::vector<PlotLayout>& plots_;
  const std::vector<CitedFigure>& cited_;
  std::size_t count_;
  // These three are of the run that is being picked from.
  std::map<FigureKey, Drawn> drawn_;
  std::map<FigureKey, const CitedFigure*> citation_of_;
  std::map<FigureKey, Measure> contrasted_;
  // The first of two runs' headline figures.
  std::map<FigureKey, std::pair<const Metric*, Measure>> earlier_;
  PickedCases picked_;
};

}  // namespace

PickedCases pick_cases(const std::vector<Run>& runs, const std::vector<PlotLayout>& plots,
                       const std::vector<CitedFigure>& cited, std::size_t count) {
  if (count == 0) return {};
  CasePicker picker(plots, cited, count);
  for (std::size_t place = 0; place < runs.size(); ++place) picker.pick(runs[place], place, runs.size() == 2);
  return picker.take();
}

}  // namespace evenhand
