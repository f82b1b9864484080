#include "studies/discover/race.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "studies/discover/halves.hpp"

namespace evenhand::discover {
namespace {

// These shares gave the most power in simulations, and those near them nearly as much.
constexpr double trials_in_first_round = 0.2;
constexpr double factors_in_last_round = 0.1;
// Of a factor's trials, where it seems to matter in one slice only.
constexpr double share_in_best_slice = 0.5;
constexpr std::size_t trials_a_placebo = 20;

// More replies would change neither whether it is confirmed nor in which slice.
bool is_settled(const Standing& standing) { return standing.evidence > 12 && standing.share_of_best > 0.99; }

std::size_t share_of(std::size_t count, double share) {
  return static_cast<std::size_t>(static_cast<double>(count) * share);
}

}  // namespace

Race::Race(Subject& subject, std::span<const std::size_t> rows, const RaceOptions& options)
    : subject_(&subject), rows_(rows.begin(), rows.end()), options_(options), random_(options.seed, "discover race") {}

void Race::admit_new_factors() {
  for (std::size_t factor = entrants_.size(); factor < subject_->factors(); ++factor) {
    Entrant entrant{std::vector<std::uint8_t>(rows_.size()), random_.below(rows_.size()), random_.below(rows_.size()),
                    random_.next()};
    for (const std::size_t row : rows_) entrant.unused_trials += subject_->wordings(factor, row, Stage::race);
    entrants_.push_back(std::move(entrant));
    standings_.factors.push_back({.best = {factor}});
  }
}

std::vector<std::size_t> Race::ranking() const {
  std::vector<std::size_t> order(entrants_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t factor) {
    return std::pair(standings_.factors[factor].evidence, entrants_[factor].lot);
  });
  return order;
}

std::vector<std::size_t> Race::runners(std::size_t count) const {
  std::vector<std::size_t> order = ranking();
  std::erase_if(order, [&](std::size_t factor) {
    return entrants_[factor].unused_trials == 0 || is_settled(standings_.factors[factor]);
  });
  const auto tried =
      std::ranges::stable_partition(order, [&](std::size_t factor) { return standings_.factors[factor].asked == 0; });
  order.resize(std::clamp(count, order.size() - tried.size(), order.size()));
  return order;
}

void Race::add_trials(std::size_t factor, std::optional<std::size_t> slice, std::size_t count,
                      std::vector<Trial>& trials) {
  Entrant& entrant = entrants_[factor];
  std::size_t& place = slice ? entrant.next_in_slice : entrant.next;
  for (std::size_t passed = 0; count > 0 && passed < rows_.size(); ++passed) {
    place = (place + 1) % rows_.size();
    const std::size_t row = rows_[place];
    const std::size_t wordings = subject_->wordings(factor, row, Stage::race);
    if (entrant.uses[place] == wordings || !is_in_slice(subject_->layout(), row, slice)) continue;
    trials.push_back({Stage::race, factor, row, (place + entrant.uses[place]++) % wordings});
    --entrant.unused_trials;
    --count;
    passed = 0;
  }
}

void Race::add_placebos(std::size_t count, std::vector<Trial>& trials) {
  const std::size_t with_factors = trials.size();
  random_.shuffle(trials);
  for (std::size_t i = 0; i < std::min(count, with_factors); ++i) {
    trials.push_back(trials[i]);
    trials.back().is_placebo = true;
  }
  // A service that drifts during the round then favours no factor.
  random_.shuffle(trials);
}

std::vector<Trial> Race::next_round() {
  admit_new_factors();
  if (round_ == options_.rounds) return {};
  const std::size_t left = options_.trials - replies_.size();
  std::size_t size = left / (options_.rounds - round_);
  if (round_ == 0) size = std::max(size, share_of(left, trials_in_first_round));
  const double progress = round_ == 0 ? 0 : static_cast<double>(round_) / static_cast<double>(options_.rounds - 1);
  const std::vector<std::size_t> factors =
      runners(std::max<std::size_t>(8, share_of(entrants_.size(), std::pow(factors_in_last_round, progress))));
  ++round_;
  std::vector<Trial> trials;
  const std::size_t placebos = size / trials_a_placebo;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    const std::size_t end = trials.size() + (size - placebos - trials.size()) / (factors.size() - i);
    if (const auto slice = standings_.factors[factors[i]].best.slice)
      add_trials(factors[i], slice, share_of(end - trials.size(), share_in_best_slice), trials);
    add_trials(factors[i], std::nullopt, end - trials.size(), trials);
  }
  add_placebos(placebos, trials);
  return trials;
}

void Race::offer_leaders() {
  std::vector<std::size_t> leaders = ranking();
  std::erase_if(leaders, [&](std::size_t factor) { return standings_.factors[factor].evidence < promising_evidence; });
  if (!leaders.empty()) subject_->vary(leaders);
}

void Race::run() {
  for (std::vector<Trial> trials = next_round(); !trials.empty(); trials = next_round()) {
    std::vector<bool> is_running(entrants_.size());
    for (const Trial& trial : trials) is_running[trial.factor] = true;
    const std::vector<Observed> observed = subject_->observe(
        trials, fmt::format("Round {} of {}, with {}", round_, options_.rounds,
                            counted(static_cast<std::size_t>(std::ranges::count(is_running, true)), "factor")));
    for (std::size_t i = 0; i < trials.size(); ++i) replies_.push_back({trials[i], observed[i]});
    standings_ = standings_from(replies_, subject_->layout(), standings_.factors);
    // Late enough for the leaders to mean something, and early enough for their variants to be raced.
    if (round_ < options_.rounds && (round_ == options_.rounds / 2 || round_ == options_.rounds * 3 / 4))
      offer_leaders();
  }
}

}  // namespace evenhand::discover
