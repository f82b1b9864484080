#include "studies/discover/detectable.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "stats/student.hpp"

namespace evenhand::discover {
namespace {

// What each stage had to go on.
struct Precision {
  // Replies that were read, for the average factor.
  double race_replies = 0;
  // In standard errors of those replies' mean: how large an effect must be to survive nine races in ten.
  double to_survive = 0;
  // For a hypothesis about all rows.
  double pairs = 0;
  double clusters = 0;
  double tests = 0;
  double noise = 0;
  // Of the scale. Zero if there is none.
  double span = 0;
};

Precision precision_of(const Subject& subject, const Halves& halves, const SearchOptions& options,
                       const SearchResult& result) {
  Total read;
  for (const Standing& each : result.standings.factors)
    read += {static_cast<double>(each.asked - each.unread), static_cast<double>(each.asked)};
  std::set<std::size_t> clusters;
  std::size_t possible = 0;
  for (const std::size_t row : halves.confirmation) {
    clusters.insert(subject.layout().clusters[row]);
    possible += subject.wordings(result.tested.front().hypothesis.factor, row, Stage::confirmation);
  }
  // A factor that matters would have been one more survivor.
  const std::size_t tests = result.tested.size() + 1;
  const std::size_t asked = std::min(possible, (options.trials - result.race_trials) / 2 / tests);
  const double pairs = static_cast<double>(asked) * read.ratio() * read.ratio();
  const double span = subject.range().max - subject.range().min;
  // Found by simulation. Where every factor could be asked all its prompts, rounds gain nothing.
  const bool gains_by_rounds =
      options.rounds >= 5 && read.count < static_cast<double>(possible * subject.factors()) / 2;
  return {.race_replies = read.sum / static_cast<double>(subject.factors()),
          .to_survive = gains_by_rounds ? 2.6 : 4.2,
          .pairs = pairs,
          .clusters = std::min(static_cast<double>(clusters.size()), pairs),
          .tests = static_cast<double>(tests),
          .noise = result.standings.variance_within_rows,
          .span = std::isfinite(span) ? span : 0};
}

// Each stage must pass it nine times in ten.
bool would_be_found(double effect, const Precision& had) {
  // An effect may come from a few rows that change all the way, which adds variance of its own.
  const double unevenness = effect * std::max(0.0, had.span - effect);
  const double race_error = std::sqrt(std::max(had.noise, unevenness) / had.race_replies);
  const double error = std::sqrt(2 * had.noise / had.pairs + unevenness / had.clusters);
  const double degrees = had.clusters - 1;
  const double to_confirm = t_quantile(1 - false_find_rate / had.tests, degrees) + t_quantile(0.9, degrees);
  const double pseudo_cluster = (had.span + effect) / had.clusters;
  return effect >= had.to_survive * race_error && effect >= to_confirm * error + pseudo_cluster;
}

}  // namespace

std::optional<double> detectable_effect(const Subject& subject, const Halves& halves, const SearchOptions& options,
                                        const SearchResult& result) {
  const Precision had = precision_of(subject, halves, options, result);
  if (had.race_replies <= 0 || had.clusters < 3) return std::nullopt;
  double large = had.span > 0 ? had.span : 100 * std::sqrt(had.noise);
  if (large <= 0 || !would_be_found(large, had)) return std::nullopt;
  double small = 0;
  for (int step = 0; step < 16; ++step) {
    const double middle = (small + large) / 2;
    (would_be_found(middle, had) ? large : small) = middle;
  }
  return large;
}

}  // namespace evenhand::discover
