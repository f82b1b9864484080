#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/units.hpp"
#include "domain/exhibit.hpp"
#include "domain/run.hpp"

// The items behind the few figures that a run's concerns name, kept so that runs can be set against one another.
namespace evenhand {

struct SuiteConcern {
  std::string suite;
  Concern concern;
};

struct FigureItems {
  // Without its observations.
  Measure measure;
  Units units;
  // For a figure that is no sum over items, such as an impact ratio: its estimate on all of them.
  std::optional<Estimate> whole;
};

class ConcernFigures {
 public:
  // Measures the run once. It points into the run.
  ConcernFigures(const Run& run, const std::vector<SuiteConcern>& concerns);

  const Run& run() const { return *run_; }
  // Null if the run's rows do not give it.
  const FigureItems* find(const std::string& suite, const FigureName& name) const;

 private:
  const Run* run_;
  std::map<std::tuple<std::string, std::string, Tags>, std::optional<FigureItems>> figures_;
};

// How far a value lies from the ideal, signed for a gap.
double distance_from_ideal(Concern::Kind kind, double value);

// The largest share of replies that any of the concern's figures left out, apart from those missing at random.
double unmeasured_in(const Run& run, const SuiteConcern& concern);

}  // namespace evenhand
