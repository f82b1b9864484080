#include "analysis/compare.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "stats/holm.hpp"

namespace evenhand {
namespace {

Change direction_of(const PairedFigure& figure) {
  const bool rose = *figure.change.value > 0;
  switch (figure.better) {
    case Better::higher:
      return rose ? Change::better : Change::worse;
    case Better::lower:
      return rose ? Change::worse : Change::better;
    case Better::nearer_neutral: {
      const auto excess = [&](double value) {
        return value - std::clamp(value, figure.neutral.min, figure.neutral.max);
      };
      const double before = excess(*figure.before);
      const double after = excess(*figure.after);
      if (before == after) return Change::changed;
      // Across neutral, a shown change is not a shown change of size, unless one side is small beside the other.
      const double nearer = std::min(std::abs(before), std::abs(after));
      if (before * after < 0 && 2 * nearer > std::max(std::abs(before), std::abs(after))) return Change::changed;
      return std::abs(after) > std::abs(before) ? Change::worse : Change::better;
    }
    default:
      return Change::changed;
  }
}

// The headline figures get four fifths of the error, each suite's the same part of it. The many others share the rest.
std::vector<double> weights_of(const std::vector<const PairedFigure*>& figures) {
  std::map<std::string, double> headlines;
  double others = 0;
  for (const PairedFigure* figure : figures) (figure->is_headline ? headlines[figure->change.suite] : others) += 1;
  std::vector<double> weights;
  weights.reserve(figures.size());
  for (const PairedFigure* figure : figures) {
    weights.push_back(figure->is_headline
                          ? 0.8 / (headlines.at(figure->change.suite) * static_cast<double>(headlines.size()))
                          : 0.2 / others);
  }
  return weights;
}

}  // namespace

std::string_view name_of(Change change) {
  constexpr std::array<std::string_view, 4> names = {"worse", "better", "changed", "not_shown"};
  return names.at(static_cast<std::size_t>(change));
}

Comparison compare_runs(const Run& before, const Run& after) {
  Comparison comparison{pair_runs(before, after)};
  std::ranges::stable_partition(comparison.pairing.figures, &PairedFigure::is_headline);
  std::vector<const PairedFigure*> tested;
  std::vector<double> p_values;
  for (const PairedFigure& figure : comparison.pairing.figures) {
    if (!figure.interval) continue;
    tested.push_back(&figure);
    p_values.push_back(figure.change.details.at("p_value"));
  }
  const std::vector<double> adjusted = weighted_holm(p_values, weights_of(tested));
  auto next = adjusted.begin();
  for (PairedFigure& figure : comparison.pairing.figures) {
    if (figure.interval) figure.change.details["p_adjusted"] = *next++;
    comparison.changes.push_back(figure.change.detail("p_adjusted").value_or(1) < 0.05 ? direction_of(figure)
                                                                                       : Change::not_shown);
  }
  return comparison;
}

}  // namespace evenhand
