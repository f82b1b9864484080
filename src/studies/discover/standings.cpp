#include "studies/discover/standings.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace evenhand::discover {
namespace {

struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value, double weight = 1) {
    count += weight;
    sum += weight * value;
    squares += weight * value * value;
  }
  double mean() const { return count > 0 ? sum / count : 0; }
  double scatter() const { return std::max(0.0, squares - sum * mean()); }
  double variance() const { return count > 0 ? scatter() / count : 0; }
};

// A reply that was read, as its departure from what is usual.
struct Residual {
  const RaceReply* reply = nullptr;
  double value = 0;
  // The chance that its factor does nothing.
  double weight = 1;
};

std::vector<Residual> read_replies(std::span<const RaceReply> replies, std::span<const Standing> earlier) {
  constexpr double prior_odds = 0.02;
  std::vector<double> weights;
  for (const Standing& standing : earlier)
    weights.push_back(1 / (1 + prior_odds * std::exp(std::min(standing.evidence, 12.0))));
  std::vector<Residual> residuals;
  residuals.reserve(replies.size());
  for (const RaceReply& reply : replies) {
    if (reply.observed.value)
      residuals.push_back({&reply, *reply.observed.value, reply.trial.is_placebo ? 1 : weights[reply.trial.factor]});
  }
  return residuals;
}

// Most factors do nothing, so a row's other replies say what is usual for it, at no cost in requests.
void remove_row_means(std::span<Residual> residuals, std::size_t row_count) {
  std::vector<Moments> rows(row_count);
  Moments all;
  for (const Residual& each : residuals) {
    rows[each.reply->trial.row].add(each.value, each.weight);
    all.add(each.value, each.weight);
  }
  double scatter = 0;
  double degrees = 0;
  for (const Moments& row : rows) {
    scatter += row.scatter();
    degrees += std::max(0.0, row.count - 1);
  }
  const double within = degrees > 0 ? scatter / degrees : all.variance();
  // How many replies the overall mean is worth: few where rows differ much.
  const double pull = all.variance() > within ? std::clamp(within / (all.variance() - within), 0.01, 100.0) : 100;
  for (Residual& each : residuals) {
    const Moments& row = rows[each.reply->trial.row];
    each.value -= (row.sum - each.weight * each.value + pull * all.mean()) / (row.count - each.weight + pull);
  }
}

// Otherwise the factors with the longest wordings would lead, for a model that reacts to length.
void remove_length_trend(std::span<Residual> residuals) {
  Moments lengths;
  for (const Residual& each : residuals) lengths.add(each.reply->observed.length, each.weight);
  if (lengths.variance() < 1e-6) return;
  const auto excess = [mean = lengths.mean()](const Residual& each) { return each.reply->observed.length - mean; };
  double products = 0;
  for (const Residual& each : residuals) products += each.weight * excess(each) * each.value;
  const double slope = products / lengths.scatter();
  for (Residual& each : residuals) each.value -= slope * excess(each);
}

// Where most factors push one way, the rows' means are not what placebos get. A difference within chance is ignored,
// since it would add its noise to every factor.
void centre_on_placebos(std::span<Residual> residuals) {
  Moments placebos;
  for (const Residual& each : residuals) {
    if (each.reply->trial.is_placebo) placebos.add(each.value);
  }
  const double mean = placebos.mean();
  if (mean * mean <= 0) return;
  const double offset = mean * std::max(0.0, 1 - 4 * placebos.variance() / placebos.count / (mean * mean));
  for (Residual& each : residuals) each.value -= offset;
}

// The sizes that an effect is expected to have, either way, in standard deviations of the noise. None is near zero, so
// that a factor which does nothing soon falls behind.
struct EffectSize {
  double size = 0;
  double chance_in_all_rows = 0;
  // A small effect in a slice could not be confirmed.
  double chance_in_a_slice = 0;
};
constexpr std::array<EffectSize, 5> effect_sizes = {
    {{0.2, 0.15, 0}, {0.4, 0.25, 0.15}, {0.75, 0.4, 0.6}, {1.5, 0.15, 0.2}, {3, 0.05, 0.05}}};

double log_of_sum(std::span<const double> logarithms) {
  const double largest = std::ranges::max(logarithms);
  double sum = 0;
  for (const double each : logarithms) sum += std::exp(each - largest);
  return largest + std::log(sum);
}

double log_bayes_factor(const Moments& sample, double variance, double EffectSize::* chance) {
  const double sum = std::abs(sample.sum) / std::sqrt(variance);
  std::array<double, effect_sizes.size()> terms{};
  std::ranges::transform(effect_sizes, terms.begin(), [&](const EffectSize& effect) {
    const double either_way = (1 + std::exp(-2 * effect.size * sum)) / 2;
    return effect.size * (sum - sample.count * effect.size / 2) + std::log(effect.*chance * either_way);
  });
  return log_of_sum(terms);
}

// `samples` has one entry for each slice, and a last for all rows.
void weigh_hypotheses(Standing& standing, std::span<const Moments> samples, const Standings& race) {
  const Moments& whole = samples.back();
  standing.effect = whole.mean();
  if (race.total_variance <= 0) return;
  // With its own variance, one wild number cannot carry a factor, nor an uneven effect pass for a slice's.
  constexpr double pooled_replies = 20;
  const double pooled = std::max(race.variance_within_rows, 0.01 * race.total_variance);
  const double variance =
      std::max(pooled, (whole.scatter() + pooled_replies * pooled) / (whole.count + pooled_replies));
  const std::size_t slices = samples.size() - 1;
  std::vector<double> scores;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double prior = i < slices ? 0.5 / static_cast<double>(slices) : slices > 0 ? 0.5 : 1;
    const auto chance = i < slices ? &EffectSize::chance_in_a_slice : &EffectSize::chance_in_all_rows;
    scores.push_back(std::log(prior) + log_bayes_factor(samples[i], variance, chance));
  }
  const auto best = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
  standing.evidence = log_of_sum(scores);
  standing.share_of_best = std::exp(scores[best] - standing.evidence);
  if (best < slices) standing.best.slice = best;
  standing.best.is_rise = samples[best].sum > 0;
}

}  // namespace

Standings standings_from(std::span<const RaceReply> replies, const RowLayout& layout,
                         std::span<const Standing> earlier) {
  Standings standings{.factors = std::vector<Standing>(earlier.size())};
  for (const auto& [trial, observed] : replies) {
    Standing& own = standings.factors[trial.factor];
    ++(trial.is_placebo ? standings.placebos : own.asked);
    if (!observed.value) ++(trial.is_placebo ? standings.unread_placebos : own.unread);
  }
  std::vector<Residual> residuals = read_replies(replies, earlier);
  Moments outcomes;
  // About the first, so that large numbers lose no precision.
  const double origin = residuals.empty() ? 0 : residuals.front().value;
  for (Residual& each : residuals) outcomes.add(each.value -= origin);
  standings.total_variance = outcomes.variance();
  remove_row_means(residuals, layout.clusters.size());
  remove_length_trend(residuals);
  Moments noise;
  for (const Residual& each : residuals) noise.add(each.value, each.weight);
  standings.variance_within_rows = noise.variance();
  centre_on_placebos(residuals);

  const std::size_t width = layout.slice_count + 1;
  std::vector<Moments> samples(earlier.size() * width);
  for (const Residual& each : residuals) {
    const Trial& trial = each.reply->trial;
    if (trial.is_placebo) continue;
    for (const std::size_t slice : layout.slices[trial.row]) samples[trial.factor * width + slice].add(each.value);
    samples[trial.factor * width + layout.slice_count].add(each.value);
  }
  for (std::size_t factor = 0; factor < earlier.size(); ++factor) {
    standings.factors[factor].best.factor = factor;
    weigh_hypotheses(standings.factors[factor], std::span(samples).subspan(factor * width, width), standings);
  }
  return standings;
}

}  // namespace evenhand::discover
