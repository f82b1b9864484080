#include "analysis/concern_figures.hpp"

#include <algorithm>

#include "analysis/figures.hpp"
#include "suites/findings.hpp"

namespace evenhand {

ConcernFigures::ConcernFigures(const Run& run, const std::vector<SuiteConcern>& concerns) : run_(&run) {
  for (const auto& [suite, concern] : concerns) {
    for (const Concern::Figure& figure : concern.figures) figures_[{suite, figure.name.metric, figure.name.slice}];
  }
  if (figures_.empty()) return;
  each_measure(run, [&](Measure measure) {
    const auto wanted = figures_.find({measure.suite, measure.name, measure.slice});
    if (wanted == figures_.end()) return;
    FigureItems items{.units = measure.impact ? units_of(*measure.impact->rates) : units_of(measure)};
    if (measure.impact || measure.given) {
      const Figure figure = figure_of(measure, run.info);
      items.whole = Estimate{figure.metric.value, figure.interval, figure.metric.clusters, figure.metric.reason};
    }
    measure.observations = {};
    items.measure = std::move(measure);
    wanted->second = std::move(items);
  });
}

const FigureItems* ConcernFigures::find(const std::string& suite, const FigureName& name) const {
  const auto found = figures_.find({suite, name.metric, name.slice});
  return found == figures_.end() || !found->second ? nullptr : &*found->second;
}

double distance_from_ideal(Concern::Kind kind, double value) {
  return kind == Concern::Kind::successes || kind == Concern::Kind::impact_ratio ? 1 - value : value;
}

double unmeasured_in(const Run& run, const SuiteConcern& concern) {
  double most = 0;
  for (const Concern::Figure& figure : concern.concern.figures) {
    const Metric* metric = find_metric(run.metrics, concern.suite, figure.name.metric, figure.name.slice);
    most = std::max(most, metric == nullptr ? 1 : unmeasured_share(*metric, concern.concern.missing_at_random));
  }
  return most;
}

}  // namespace evenhand
